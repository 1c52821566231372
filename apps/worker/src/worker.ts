import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { Workshop } from "@cubisect/lab";
import type { WorkerInfo } from "@cubisect/model";
import { BackgroundLoop, hasWorkerTokens, heartbeat, offerJobs, type Store } from "@cubisect/store";
import { type Coordinator, type ListVersions, startCoordinator } from "./coordinator.ts";
import { startExecutor } from "./executor.ts";
import { databaseLink } from "./link.ts";

export interface Worker {
  id: string;
  idleSeconds(): number;
  /** Lets running trials finish until `hurry` is aborted, and then returns all remaining work to the queue. */
  stop(hurry: AbortSignal): Promise<void>;
}

export const newWorkerId = () => randomBytes(4).toString("hex");

/** Joins the fleet as both a coordinator, which takes no slot, and an executor of any job's trials. */
export async function startWorker(store: Store, workshop: Workshop): Promise<Worker> {
  const id = newWorkerId();
  const executor = await startExecutor(databaseLink(store, id), workshop, store.log);
  const listVersions: ListVersions = (source, registry) => workshop.versions(source, registry);
  const coordinator = await startCoordinator(store, id, listVersions, executor.labs);
  return {
    id,
    idleSeconds: executor.idleSeconds,
    async stop(hurry) {
      coordinator.drain();
      await executor.stop(hurry, coordinator.stop);
      await offerJobs(store).catch(() => {});
    },
  };
}

/**
 * Leads jobs for remote workers, and runs nothing itself. It begins once they have a token: until then every worker
 * is a coordinator too, and a quicker one, since it has its own lab. Returns a function that stops it.
 */
export function coordinateRemoteWorkers(store: Store, listVersions: ListVersions): () => Promise<unknown> {
  const id = newWorkerId();
  const beat = (state: WorkerInfo["state"]) =>
    heartbeat(store, { id, host: hostname(), platform: "", state, gpus: [], slots: 0 });
  let coordinator: Coordinator | undefined;
  const beating = new BackgroundLoop(store.log, 1, async () => {
    if (!coordinator && !(await hasWorkerTokens(store))) return;
    await beat("online");
    coordinator ??= await startCoordinator(store, id, listVersions);
  });
  return async () => {
    await beating.stop();
    if (!coordinator) return;
    coordinator.drain();
    // If Postgres is down, other coordinators take this one's jobs once its lease has expired.
    await coordinator
      .stop()
      .then(() => beat("stopped"))
      .catch(() => {});
  };
}
