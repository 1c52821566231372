import { join } from "node:path";
import { apiSettingsFrom, buildApp } from "@cubisect/api";
import { listVersions, ServedRepositories } from "@cubisect/lab";
import { InputError } from "@cubisect/model";
import {
  createToken,
  holderOf,
  listTokens,
  messageOf,
  openLog,
  policyFrom,
  type Store,
  startMaintenance,
} from "@cubisect/store";
import { coordinateRemoteWorkers, startWatching } from "@cubisect/worker";
import { startServers } from "./embedded/servers.ts";
import { runUntilSignalled } from "./lifetime.ts";
import { portFrom } from "./ports.ts";
import { joinFleet, labSettingsFor, openStore } from "./work.ts";

export async function serve(options: { port?: string; host?: string; worker: boolean }): Promise<void> {
  const { env } = process;
  const port = portFrom(options.port ?? (env.CUBISECT_PORT || "8080"));
  const host = options.host ?? (env.CUBISECT_HOST || "127.0.0.1");
  const settings = apiSettingsFrom(env);
  const policy = policyFrom(env);
  const log = openLog(env);

  await runUntilSignalled(async (lifetime) => {
    const servers = await startServers(env, log);
    lifetime.atEnd(servers.stop);
    const store = await openStore(servers, log, lifetime);
    if (settings.adminToken) await refuseToPromote(store, settings.adminToken);
    await store.savePolicy(policy);
    lifetime.atEnd(startMaintenance(store));
    lifetime.atEnd(startWatching(store, env));

    const lab = labSettingsFor(store);
    const repositories = new ServedRepositories(lab);
    lifetime.atEnd(() => repositories.close());
    const app = await buildApp({
      store,
      settings,
      repositories,
      archiveFolder: join(lab.home, "shared-cache"),
    });
    lifetime.atEnd(() => app.close());
    if (options.worker) await joinFleet(store, lifetime);
    else lifetime.atEnd(coordinateRemoteWorkers(store, (...asked) => listVersions(lab.home, ...asked)));
    const address = await app.listen({ port, host, listenTextResolver: () => "listening" }).catch((error) => {
      throw new InputError(
        `Cannot listen on ${host}:${port} (${messageOf(error)}). Pick another --port or --host.`,
      );
    });
    if (!settings.adminToken) await makeFirstToken(store);
    console.log(`cubisect is serving at ${address}`);
  });
}

/** Clients and `serve` both read CUBISECT_TOKEN, so a client's token could become the admin's by accident. */
async function refuseToPromote(store: Store, secret: string): Promise<void> {
  const holder = await holderOf(store, secret);
  if (!holder || holder.role === "admin") return;
  throw new InputError(
    `CUBISECT_TOKEN is the ${holder.role} token ${holder.name}, and serving with it would make that the admin's. Unset it.`,
  );
}

async function makeFirstToken(store: Store): Promise<void> {
  if ((await listTokens(store)).some(({ name, role }) => role === "admin" || name === "admin")) return;
  console.log(`The admin's token, shown only this once: ${await createToken(store, "admin", "admin")}`);
}
