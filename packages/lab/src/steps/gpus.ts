import { setTimeout as sleep } from "node:timers/promises";
import { type Gpu, gpuMatches, type Observation, type Order } from "@cubisect/model";
import type { Executed, Runner } from "@cubisect/runner";
import { StepFailed } from "./failure.ts";
import { GpuQueue, unlessAborted } from "./gpu-queue.ts";
import type { GpuSharing } from "./gpu-sharing.ts";

export type GpuRun = Executed &
  Pick<Observation, "gpu" | "gpuLost" | "overlap"> & {
    /** The run does not count, and the next of its trial will be alone. This is the note that says so. */
    repeatNote?: string;
  };

/** Starts a run, with no GPU on a machine that has none. With `turn`, the GPU is the run's only once that resolves. */
type Start = (gpu: Gpu | undefined, turn?: Promise<void>) => Promise<Executed>;

/** Calls `start` once the run may start. */
export type GpuTurn = (start: Start) => Promise<GpuRun>;

export interface GpuNeed {
  /** As `--gpu` gives it. */
  wanted: string | undefined;
  /** The GPU that the job chose first. A difference between GPUs must not pass for one between versions. */
  like: Gpu | undefined;
  /** Timings need that very GPU. Other runs need only its model. */
  isTimed: boolean;
  order: Omit<Order, "selection">;
  sharing: GpuSharing;
}

interface Card {
  gpu: Gpu;
  queue: GpuQueue;
  healthy: boolean;
}

/** The order of turns only saves runs, and an earlier trial may be waiting for something that this one holds. */
const ORDER_WAIT_MS = 2000;

/** A shorter wait is lost in the driver's own start. */
const NOTICEABLE_SECONDS = 0.02;

/** This machine's GPUs, each with its queue of runs. */
export class Gpus {
  readonly #all: Card[];
  /** For each job, resolves once all its trials that are to be `alone` have joined a queue, or ended. */
  readonly #lastInLine = new WeakMap<GpuSharing, Promise<unknown>>();

  constructor(private readonly runner: Pick<Runner, "gpus" | "healthy" | "memoryBytesOf">) {
    this.#all = runner.gpus.map((gpu) => ({ gpu, queue: new GpuQueue(), healthy: true }));
  }

  list(): (Gpu & { healthy: boolean })[] {
    return this.#all.map(({ gpu, healthy }) => ({ ...gpu, healthy }));
  }

  /** The first that `--gpu` allows; a healthy one if there is any. */
  first(wanted: string | undefined): Gpu | undefined {
    const allowed = this.#all.filter(({ gpu }) => gpuMatches(gpu, wanted));
    return (allowed.find(({ healthy }) => healthy) ?? allowed[0])?.gpu;
  }

  /** Lets a trial take turns on the least busy of the healthy GPUs that suit it. */
  async during<T>(need: GpuNeed, signal: AbortSignal, trial: (onGpu: GpuTurn) => Promise<T>): Promise<T> {
    let { order } = need;
    let letNextJoin: (() => void) | undefined;
    const earlier = order.turn && this.#lastInLine.get(need.sharing);
    if (order.turn) {
      const joined = new Promise<void>((resolve) => {
        letNextJoin = resolve;
      });
      this.#lastInLine.set(
        need.sharing,
        joined.then(() => earlier),
      );
    }
    const onGpu: GpuTurn = async (start) => {
      if (this.#all.length === 0 && !need.wanted) return start(undefined);
      if (earlier)
        await unlessAborted(Promise.race([earlier, sleep(ORDER_WAIT_MS, undefined, { ref: false })]), signal);
      const running = this.#run(this.#choose(need), { ...need, order }, signal, start);
      letNextJoin?.();
      const run = await running;
      if (run?.repeatNote) order = { ...order, turn: "isolated" };
      return run ?? onGpu(start);
    };
    return trial(onGpu).finally(() => letNextJoin?.());
  }

  #choose({ wanted, like, isTimed }: GpuNeed): Card {
    if (!like) throw new StepFailed("run", `This machine has no GPU that matches "${wanted}".`);
    const suits = (gpu: Gpu) =>
      gpuMatches(gpu, wanted) && (isTimed ? gpu.uuid === like.uuid : gpu.model === like.model);
    const usable = this.#all.filter(({ gpu, healthy }) => healthy && suits(gpu));
    const [card] = usable.sort((a, b) => a.queue.load - b.queue.load);
    if (card) return card;
    throw new StepFailed("run", `The ${like.model} failed its health check, and is out of service.`);
  }

  /** Gives nothing if the GPU went out of service before the run started. It is then not used again. */
  async #run(
    card: Card,
    { order, sharing }: GpuNeed,
    signal: AbortSignal,
    start: Start,
  ): Promise<GpuRun | undefined> {
    const { claim, startsEarly } = sharing.mannerOf(order, this.runner.memoryBytesOf(card.gpu));
    const place = card.queue.join(claim);
    try {
      await (startsEarly ? place.quiet : place.turn).wait(signal);
      if (!card.healthy) return undefined;
      const startedEarly = !place.turn.isOpen;
      const executed = await start(card.gpu, startedEarly ? place.turn.opened : undefined);
      const repeatNote = sharing.review(executed, { hasShared: place.hasShared, startedEarly });
      if (!executed.usedCuda) return { ...executed, repeatNote };

      // Without the probe a fault can go unseen, so the GPU is checked after every such run.
      const isSuspect =
        executed.cudaError || executed.ending.kind !== "exited" || order.sanitize || order.dump;
      if (isSuspect && card.healthy) card.healthy = await this.runner.healthy(card.gpu);
      const hasWaited = (executed.waitedSeconds ?? 0) >= NOTICEABLE_SECONDS;
      const overlap = place.hasShared ? "shared" : hasWaited ? "waited" : undefined;
      return { ...executed, gpu: card.gpu, overlap, repeatNote, ...(!card.healthy && { gpuLost: true }) };
    } finally {
      card.queue.leave(place);
    }
  }
}
