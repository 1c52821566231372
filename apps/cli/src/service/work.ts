import { openWorkshop, settingsFrom } from "@cubisect/lab";
import { type Addresses, isListed, type Log, openLog, Store, startMaintenance } from "@cubisect/store";
import { startWorker } from "@cubisect/worker";
import { findServers } from "./embedded/servers.ts";
import { type Lifetime, runUntilSignalled } from "./lifetime.ts";

export function work(): Promise<void> {
  return runUntilSignalled(async (lifetime) => {
    const store = await openStore(await findServers(process.env), openLog(process.env), lifetime);
    lifetime.atEnd(startMaintenance(store));
    console.log(await joinFleet(store, lifetime));
  });
}

export async function openStore(addresses: Addresses, log: Log, { atEnd }: Lifetime): Promise<Store> {
  const store = await Store.open(addresses, log);
  atEnd(() => store.close());
  return store;
}

/** Starts a worker, and returns the line that announces it. */
export async function joinFleet(store: Store, { atEnd, hurry }: Lifetime): Promise<string> {
  const repos = (repo: string) => isListed(repo, store.policy.repos);
  const workshop = await openWorkshop({ ...settingsFrom(process.env), repos });
  atEnd(() => workshop.close());
  const worker = await startWorker(store, workshop);
  atEnd(() => worker.stop(hurry));
  const gpus = workshop.gpus().map(({ model }) => model);
  return `Worker ${worker.id} is ready, with ${gpus.join(", ") || "no GPU"}.`;
}
