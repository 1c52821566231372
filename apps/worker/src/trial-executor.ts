import { setTimeout as sleep } from "node:timers/promises";
import type { JobLab, Workshop } from "@cubisect/lab";
import { type Ending, MachineError, required, workerName } from "@cubisect/model";
import {
  type Assignment,
  BackgroundLoop,
  classQueue,
  type Log,
  needsSlot,
  type TaskReply,
  type TrialLocation,
  type WorkerNews,
} from "@cubisect/store";
import type { LabPool } from "./lab-pool.ts";
import type { ServiceLink } from "./link.ts";
import { retryDatabase } from "./retry.ts";
import { failureReply } from "./task-errors.ts";

/** A broken worker fails tasks quickly and would take them all, so it pauses this long after a failure. */
const PAUSE_MS = 2000;
/** How long after its trial a worker may get the same signal. */
const SIGNAL_LAG_MS = 1000;

interface RunningTask {
  needsSlot: boolean;
  stop: AbortController;
  finished: Promise<void>;
}

export interface ExecutorParts {
  link: ServiceLink;
  log: Log;
  here: TrialLocation;
  workshop: Workshop;
  labs: LabPool;
  /** Tells the fleet that a GPU is out of service. */
  reportGpus(): Promise<unknown>;
}

/** Takes tasks of any job while this worker has a free slot, and runs them in its own lab. */
export class TrialExecutor {
  readonly #running = new Map<string, RunningTask>();
  readonly #polling: BackgroundLoop;
  #pausedUntil = 0;
  #lastBusy = Date.now();
  #draining = false;

  constructor(private readonly parts: ExecutorParts) {
    this.#polling = new BackgroundLoop(parts.log, 1, () => this.#poll());
  }

  get idleSeconds(): number {
    return this.#running.size > 0 ? 0 : (Date.now() - this.#lastBusy) / 1000;
  }

  notify(news: WorkerNews): void {
    if (news !== "replied") this.#polling.poke();
  }

  /** Stops taking tasks, and waits for the running ones to finish. */
  async drain(): Promise<void> {
    this.#draining = true;
    while (this.#running.size > 0)
      await Promise.all([...this.#running.values()].map(({ finished }) => finished));
  }

  /** Aborts the running tasks, and returns them to the queue for other workers. */
  async stop(): Promise<void> {
    await this.#polling.stop();
    for (const { stop } of this.#running.values()) stop.abort();
    await this.drain();
    await this.parts.link.assign({ holding: [] });
  }

  async #poll(): Promise<void> {
    const { link, here, workshop } = this.parts;
    const slots = workshop.parallel - [...this.#running.values()].filter((task) => task.needsSlot).length;
    const isTaking = !this.#draining && Date.now() >= this.#pausedUntil;
    const { assigned, withdrawn } = await link.assign({
      holding: [...this.#running.keys()],
      wants: isTaking ? { slots, classQueue: classQueue({ ...here, gpus: workshop.gpus() }) } : undefined,
    });
    for (const id of withdrawn) this.#running.get(id)?.stop.abort();
    for (const task of assigned) {
      const stop = new AbortController();
      const finished = this.#runTask(task, stop.signal).finally(() => {
        this.#running.delete(task.id);
        this.#lastBusy = Date.now();
        this.#polling.poke();
      });
      this.#running.set(task.id, { needsSlot: needsSlot(task.call), stop, finished });
    }
  }

  async #runTask(task: Assignment, signal: AbortSignal): Promise<void> {
    const { link, here, labs, reportGpus } = this.parts;
    const { id, jobId, call } = task;
    const log = this.parts.log.child({ jobId });
    const reply = await labs
      .using(jobId, call.arch, (lab) => this.#callLab(lab, task, signal))
      .catch((error) => failureReply(error, workerName({ host: here.host, id: here.workerId })));
    if (signal.aborted) return;
    if (reply.kind === "trouble") {
      log.warn({ reason: reply.message }, "task failed");
      this.#pausedUntil = Date.now() + PAUSE_MS;
    } else log.debug({ method: call.method }, "task done");
    await retryDatabase(log, signal, async () => {
      if (reply.kind === "trial" && reply.result.observation.gpuLost) await reportGpus();
      await link.report(id, reply);
    }).catch(() => {});
  }

  async #callLab(lab: JobLab, { id, call, gpus }: Assignment, signal: AbortSignal): Promise<TaskReply> {
    const { link, here, workshop } = this.parts;
    const archives = link.archives?.(id);
    if (call.method === "prepare") {
      const shared = await lab.prepare(call.order, call.gpu, required(archives, "The shared cache"), signal);
      return { kind: "prepared", shared };
    }
    if (call.method !== "trial") {
      // JSON has turned each argument that was left out into null.
      const args = call.args.map((given) => given ?? undefined);
      const value = await unlessAborted(Reflect.apply(lab[call.method], lab, args), signal);
      return { kind: "answer", value, workerId: here.workerId };
    }
    const allowed = workshop.gpus().filter(({ uuid }) => gpus.includes(uuid));
    const gpu = allowed.map(({ uuid }) => uuid).join() || call.order.selection.gpu;
    const elsewhere = archives && call.shared && { archives, shared: call.shared };
    const result = await lab.trial(
      { ...call.order, selection: { ...call.order.selection, gpu } },
      signal,
      elsewhere,
    );
    // Slurm sends SIGTERM to every process of a job that it ends, which says nothing about the candidate.
    if (wasTerminated(result.observation.ending)) {
      if (!this.#draining) await sleep(SIGNAL_LAG_MS, undefined, { signal });
      if (this.#draining) throw new MachineError("The trial was ended along with its worker.");
    }
    return { kind: "trial", result, site: { ...here, gpu: allowed[0] } };
  }
}

/** A query takes no signal. Once nobody waits for it, it ends when its lab is closed. */
function unlessAborted(work: Promise<unknown>, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    work.then(resolve, reject);
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
  });
}

/** Whether SIGTERM ended the command, directly or as a shell reports it (exit code 143). */
function wasTerminated(ending: Ending): boolean {
  return ending.kind === "signalled"
    ? ending.signal === "SIGTERM"
    : ending.kind === "exited" && ending.code === 143;
}
