import type { Workshop } from "@cubisect/lab";
import { type Ending, type Lab, MachineError } from "@cubisect/model";
import {
  BackgroundLoop,
  type LabCall,
  type OpenTask,
  readTasks,
  replyToTask,
  returnTasks,
  type Store,
  type TaskReply,
  type TrialLocation,
  takeTask,
} from "@cubisect/store";
import { FairScheduler } from "./fair-scheduler.ts";
import type { LabPool } from "./lab-pool.ts";
import { retryDatabase } from "./retry.ts";
import { failureReply } from "./task-errors.ts";

/** A broken worker fails tasks quickly and would take them all, so it pauses this long after a failure. */
const PAUSE_MS = 2000;

/** Takes tasks of any job while this worker has a free slot, and runs them in its own lab. */
export class TrialExecutor {
  readonly #running = new Map<string, { stop: AbortController; finished: Promise<void> }>();
  readonly #scheduler = new FairScheduler();
  readonly #polling: BackgroundLoop;
  #pausedUntil = 0;
  #draining = false;

  constructor(
    private readonly store: Store,
    private readonly here: TrialLocation,
    private readonly workshop: Workshop,
    private readonly labs: LabPool,
    /** Tells the fleet that a GPU is out of service. */
    private readonly reportGpus: () => Promise<void>,
  ) {
    this.#polling = new BackgroundLoop(store.log, 0.5, () => this.#poll());
  }

  get #free(): boolean {
    return !this.#draining && this.#running.size < this.workshop.parallel && Date.now() >= this.#pausedUntil;
  }

  notify(news: "offered" | "withdrawn"): void {
    if (news === "withdrawn" || this.#free) this.#polling.poke();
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
    await returnTasks(this.store, this.here.workerId);
  }

  async #poll(): Promise<void> {
    const { workerId } = this.here;
    let tasks = await readTasks(this.store, workerId);
    const mine = tasks.filter((task) => task.workerId === workerId).map(({ id }) => id);
    for (const [id, { stop }] of this.#running) if (!mine.includes(id)) stop.abort();
    // If the connection broke while a task was being taken, Postgres has it as ours though nothing runs it.
    const unknown = mine.filter((id) => !this.#running.has(id));
    if (unknown.length > 0) await returnTasks(this.store, workerId, unknown);

    tasks = tasks.filter((task) => task.workerId || !this.#running.has(task.id));
    while (this.#free) {
      const task = this.#scheduler.next(tasks, workerId);
      if (!task) return;
      const taken = await takeTask(this.store, task.id, workerId);
      task.workerId = taken ? workerId : "another";
      if (!taken) continue;
      this.#scheduler.took(task);
      const stop = new AbortController();
      const finished = this.#runTask(task, taken, stop.signal).finally(() => {
        this.#running.delete(task.id);
        this.#polling.poke();
      });
      this.#running.set(task.id, { stop, finished });
    }
  }

  async #runTask(
    { id, jobId }: OpenTask,
    { call, gpus }: { call: LabCall; gpus: string[] },
    signal: AbortSignal,
  ) {
    const log = this.store.log.child({ jobId });
    const reply = await this.labs
      .using(jobId, call.arch, undefined, (lab) => this.#callLab(lab, call, gpus, signal))
      .catch((error) => failureReply(error, this.here.host));
    if (signal.aborted) return;
    if (reply.kind === "trouble") {
      log.warn({ reason: reply.message }, "task failed");
      this.#pausedUntil = Date.now() + PAUSE_MS;
    } else log.debug({ call }, "task done");
    await retryDatabase(log, signal, async () => {
      if (reply.kind === "trial" && reply.result.observation.gpuLost) await this.reportGpus();
      await replyToTask(this.store, id, this.here.workerId, reply);
    }).catch(() => {});
  }

  async #callLab(lab: Lab, call: LabCall, uuids: string[], signal: AbortSignal): Promise<TaskReply> {
    if (call.method === "plan") return { kind: "plan", plan: await lab.plan(call.reading) };
    const allowed = this.workshop.gpus().filter(({ uuid }) => uuids.includes(uuid));
    const gpu = allowed.map(({ uuid }) => uuid).join() || call.order.selection.gpu;
    const result = await lab.trial({ ...call.order, selection: { ...call.order.selection, gpu } }, signal);
    // Slurm sends SIGTERM to every process of a job that it ends, which says nothing about the candidate.
    if (this.#draining && wasTerminated(result.observation.ending)) {
      throw new MachineError("The trial was ended along with its worker.");
    }
    return { kind: "trial", result, site: { ...this.here, gpu: allowed[0] } };
  }
}

/** Whether SIGTERM ended the command, directly or as a shell reports it (exit code 143). */
function wasTerminated(ending: Ending): boolean {
  return ending.kind === "signalled"
    ? ending.signal === "SIGTERM"
    : ending.kind === "exited" && ending.code === 143;
}
