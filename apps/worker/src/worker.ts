import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { hostname } from "node:os";
import type { Workshop } from "@cubisect/lab";
import type { WorkerInfo } from "@cubisect/model";
import { answerVersions, BackgroundLoop, heartbeat, offerJobs, type Store } from "@cubisect/store";
import { Dispatcher } from "./dispatcher.ts";
import { LabPool } from "./lab-pool.ts";
import { Leader } from "./leader.ts";
import { localPlatform } from "./platform.ts";
import { TrialExecutor } from "./trial-executor.ts";

export interface Worker {
  id: string;
  /** Lets running trials finish until `hurry` is aborted, and then returns all remaining work to the queue. */
  stop(hurry: AbortSignal): Promise<void>;
}

/** Joins the fleet. A worker both leads jobs, which takes no slot, and runs trials, of any job. */
export async function startWorker(store: Store, workshop: Workshop): Promise<Worker> {
  const id = randomBytes(4).toString("hex");
  const machine = { host: hostname(), platform: await localPlatform() };
  let state: WorkerInfo["state"] = "online";
  const beat = () =>
    heartbeat(store, { id, ...machine, state, gpus: workshop.gpus(), slots: workshop.parallel });
  await beat();

  const labs = new LabPool(store, workshop);
  const dispatcher = new Dispatcher(store);
  const executor = new TrialExecutor(store, { workerId: id, ...machine }, workshop, labs, beat);
  const leader = new Leader(store, id, dispatcher, labs);
  const versions = answerVersions(store, (source, registry) => workshop.versions(source, registry));
  const beating = new BackgroundLoop(store.log, 1, beat);
  const tidying = new BackgroundLoop(store.log, 2, () => labs.closeIdle());
  const checking = new BackgroundLoop(store.log, 1, () =>
    Promise.all([leader.reconcile(), dispatcher.refreshFleet(), store.loadPolicy()]),
  );
  const unsubscribe = await store.bus.subscribe(`worker:${id}`, (news) => {
    if (news === "replied") return dispatcher.poke();
    if (news === "withdrawn") checking.poke();
    executor.notify(news);
  });
  offerJobs(store).catch(() => {});
  store.log.info({ workerId: id, gpus: workshop.gpus(), slots: workshop.parallel }, "worker started");

  return {
    id,
    async stop(hurry) {
      state = "draining";
      beating.poke();
      leader.drain();
      versions.close(true).catch(() => {});
      await Promise.race([executor.drain(), hurry.aborted || once(hurry, "abort")]);

      // If Postgres is down, other workers take this one's work once its lease has expired.
      await Promise.allSettled([executor.stop(), dispatcher.stop().then(() => leader.stop())]);
      unsubscribe();
      await Promise.all([beating, tidying, checking].map((loop) => loop.stop()));
      state = "stopped";
      await Promise.allSettled([beat().then(() => offerJobs(store)), labs.close()]);
      store.log.info({ workerId: id }, "worker stopped");
    },
  };
}
