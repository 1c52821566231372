import { answerVersions, BackgroundLoop, offerJobs, type Store } from "@cubisect/store";
import { Dispatcher } from "./dispatcher.ts";
import type { LabPool } from "./lab-pool.ts";
import { Leader } from "./leader.ts";

export type ListVersions = Parameters<typeof answerVersions>[1];

export interface Coordinator {
  /** Stops taking jobs. */
  drain(): void;
  /** Returns its jobs to the queue. */
  stop(): Promise<void>;
}

/** Leads jobs in the name of a registered worker. Without `labs`, every call to a lab is left to executors. */
export async function startCoordinator(
  store: Store,
  workerId: string,
  listVersions: ListVersions,
  labs?: LabPool,
): Promise<Coordinator> {
  const dispatcher = new Dispatcher(store);
  const leader = new Leader(store, workerId, dispatcher, labs);
  const versions = answerVersions(store, listVersions);
  const checking = new BackgroundLoop(store.log, 1, () =>
    Promise.all([leader.reconcile(), dispatcher.refreshFleet(), store.loadPolicy()]),
  );
  const unsubscribe = await store.bus.subscribe(`worker:${workerId}`, (news) => {
    if (news === "withdrawn") checking.poke();
    if (news !== "offered") dispatcher.poke();
  });
  offerJobs(store).catch(() => {});

  return {
    drain() {
      leader.drain();
      versions.close(true).catch(() => {});
    },
    async stop() {
      unsubscribe();
      await dispatcher
        .stop()
        .then(() => leader.stop())
        .finally(() => checking.stop());
    },
  };
}
