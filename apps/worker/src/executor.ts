import { once } from "node:events";
import { hostname } from "node:os";
import type { Workshop } from "@cubisect/lab";
import type { WorkerInfo } from "@cubisect/model";
import { BackgroundLoop, type Log } from "@cubisect/store";
import { LabPool } from "./lab-pool.ts";
import type { ServiceLink } from "./link.ts";
import { localPlatform } from "./platform.ts";
import { retryMachineErrors } from "./retry.ts";
import { TrialExecutor } from "./trial-executor.ts";

const JOIN_MS = 120_000;
const MAX_SILENCE_SECONDS = 2;

export interface Executor {
  labs: LabPool;
  idleSeconds(): number;
  /**
   * Lets running trials finish until `hurry` is aborted, and returns the rest to the queue. `beforeLeaving` runs
   * while the worker still counts as alive.
   */
  stop(hurry: AbortSignal, beforeLeaving?: () => Promise<unknown>): Promise<void>;
}

/** Joins the fleet as a maker of trials. */
export async function startExecutor(link: ServiceLink, workshop: Workshop, log: Log): Promise<Executor> {
  const { workerId } = link;
  const machine = { host: hostname(), platform: await localPlatform() };
  let state: WorkerInfo["state"] = "online";
  let dueAt = 0;
  const beat = async () => {
    const [sentAt, sent] = [Date.now(), state];
    const { leaseSeconds } = await link.heartbeat({
      ...machine,
      state,
      gpus: workshop.gpus(),
      slots: workshop.parallel,
    });
    // A large fleet's heartbeats add up, so they come only as often as the lease needs.
    if (state === sent) dueAt = sentAt + Math.min(leaseSeconds / 5, MAX_SILENCE_SECONDS) * 1000;
  };
  // A service is slow to answer while a whole pool of workers joins at once.
  await retryMachineErrors(AbortSignal.timeout(JOIN_MS), () => {}, beat);

  const labs = new LabPool(link, workshop);
  const trials = new TrialExecutor({
    link,
    log,
    here: { workerId, ...machine },
    workshop,
    labs,
    reportGpus: beat,
  });
  const beating = new BackgroundLoop(log, 1, async () => Date.now() < dueAt || beat());
  const tidying = new BackgroundLoop(log, 2, () => labs.closeIdle());
  const stopListening = await link.listen((news) => trials.notify(news));
  log.info({ workerId, gpus: workshop.gpus(), slots: workshop.parallel }, "worker started");

  return {
    labs,
    idleSeconds: () => trials.idleSeconds,
    async stop(hurry, beforeLeaving) {
      state = "draining";
      dueAt = 0;
      beating.poke();
      await Promise.race([trials.drain(), hurry.aborted || once(hurry, "abort")]);

      // If the service is down, other workers take this one's work once its lease has expired.
      await Promise.allSettled([trials.stop(), beforeLeaving?.()]);
      stopListening();
      await Promise.all([beating.stop(), tidying.stop()]);
      state = "stopped";
      await Promise.allSettled([beat(), labs.close()]);
      log.info({ workerId }, "worker stopped");
    },
  };
}
