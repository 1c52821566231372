import { openWorkshop, type Settings, settingsFrom, type Workshop } from "@cubisect/lab";
import { InputError } from "@cubisect/model";
import {
  type Addresses,
  BackgroundLoop,
  isListed,
  type Log,
  openLog,
  Store,
  startMaintenance,
} from "@cubisect/store";
import {
  FleetClient,
  httpLink,
  httpRelay,
  newWorkerId,
  startExecutor,
  startWorker,
  type Worker,
} from "@cubisect/worker";
import { findServers } from "./embedded/servers.ts";
import { type Lifetime, runUntilSignalled } from "./lifetime.ts";
import { answerProbes, portFrom } from "./ports.ts";

export function work({
  server,
  idle,
  healthPort,
}: {
  server?: string;
  idle?: string;
  healthPort?: string;
}): Promise<void> {
  const idleSeconds = idle === undefined ? Number.POSITIVE_INFINITY : secondsFrom("--idle", idle);
  const port = healthPort === undefined ? undefined : portFrom(healthPort);
  const log = openLog(process.env);
  return runUntilSignalled(async (lifetime) => {
    const join = server === undefined ? joinByDatabase(log, lifetime) : joinOverHttp(server, log, lifetime);
    const { worker, workshop } = await join;
    if (port !== undefined) await answerProbes(port);
    const gpus = workshop.gpus().map(({ model }) => model);
    console.log(`Worker ${worker.id} is ready, with ${gpus.join(", ") || "no GPU"}.`);
    const watching = new BackgroundLoop(
      log,
      1,
      async () => worker.idleSeconds() > idleSeconds && lifetime.end(),
    );
    lifetime.atEnd(() => watching.stop());
  });
}

export function secondsFrom(flag: string, text: string): number {
  if (/^\d{1,7}$/.test(text) && Number(text) > 0) return Number(text);
  throw new InputError(`${flag} ${text} is not a number of seconds. Write it like ${flag} 60.`);
}

export async function openStore(addresses: Addresses, log: Log, { atEnd }: Lifetime): Promise<Store> {
  const store = await Store.open(addresses, log);
  atEnd(() => store.close());
  return store;
}

export function labSettingsFor(store: Store): Settings {
  return { ...settingsFrom(process.env), repos: (repo) => isListed(repo, store.policy.repos) };
}

/** Starts a worker that is a coordinator too. */
export async function joinFleet(store: Store, { atEnd, hurry }: Lifetime) {
  const workshop = await openWorkshop(labSettingsFor(store));
  atEnd(() => workshop.close());
  const worker = await startWorker(store, workshop);
  atEnd(() => worker.stop(hurry));
  return { worker, workshop };
}

async function joinByDatabase(log: Log, lifetime: Lifetime) {
  const store = await openStore(await findServers(process.env), log, lifetime);
  lifetime.atEnd(startMaintenance(store));
  return joinFleet(store, lifetime);
}

async function joinOverHttp(
  server: string,
  log: Log,
  { atEnd, hurry, end }: Lifetime,
): Promise<{ worker: Worker; workshop: Workshop }> {
  const client = new FleetClient(server, process.env);
  await client.check();
  client.refused.addEventListener("abort", () => end(client.refused.reason));
  const id = newWorkerId();
  // It is the service that checks a repository against its list.
  const settings = { ...settingsFrom(process.env), repos: () => true, relay: httpRelay(client, id) };
  const workshop = await openWorkshop(settings);
  atEnd(() => workshop.close());
  const executor = await startExecutor(httpLink(client, id), workshop, log);
  atEnd(() => executor.stop(hurry));
  return { worker: { ...executor, id }, workshop };
}
