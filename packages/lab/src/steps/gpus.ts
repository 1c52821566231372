import { type Gpu, gpuMatches, type Observation } from "@cubisect/model";
import type { Executed, Runner } from "@cubisect/runner";
import { Slots } from "../slots.ts";
import { StepFailed } from "./failure.ts";

export type GpuRun = Executed & Pick<Observation, "gpu" | "gpuLost">;

/** Calls `start` once a GPU is free, or with none on a machine that has none. */
export type GpuTurn = (start: (gpu: Gpu | undefined) => Promise<Executed>) => Promise<GpuRun>;

export interface GpuNeed {
  /** As `--gpu` gives it. */
  wanted: string | undefined;
  /** The GPU that the job chose first. A difference between GPUs must not pass for one between versions. */
  like: Gpu | undefined;
  /** Timings need that very GPU. Other runs need only its model. */
  isTimed: boolean;
  /** Without the probe a fault can go unseen, so the GPU is checked after every run. */
  withoutProbe: boolean;
}

/** This machine's GPUs. Each runs one trial at a time: several at once are no faster, and spoil timings. */
export class Gpus {
  readonly #all: { gpu: Gpu; slot: Slots; healthy: boolean }[];

  constructor(private readonly runner: Runner) {
    this.#all = runner.gpus.map((gpu) => ({ gpu, slot: new Slots(1), healthy: true }));
  }

  list(): (Gpu & { healthy: boolean })[] {
    return this.#all.map(({ gpu, healthy }) => ({ ...gpu, healthy }));
  }

  /** The first that `--gpu` allows; a healthy one if there is any. */
  first(wanted: string | undefined): Gpu | undefined {
    const allowed = this.#all.filter(({ gpu }) => gpuMatches(gpu, wanted));
    return (allowed.find(({ healthy }) => healthy) ?? allowed[0])?.gpu;
  }

  /** A turn on the least busy of the healthy GPUs that suit. One that fails its check is not used again. */
  turn(need: GpuNeed, signal: AbortSignal): GpuTurn {
    const { wanted, like, isTimed, withoutProbe } = need;
    return async (start) => {
      if (this.#all.length === 0 && !wanted) return start(undefined);
      if (!like) throw new StepFailed("run", `This machine has no GPU that matches "${wanted}".`);
      const suits = (gpu: Gpu) =>
        gpuMatches(gpu, wanted) && (isTimed ? gpu.uuid === like.uuid : gpu.model === like.model);
      const usable = this.#all.filter(({ gpu, healthy }) => healthy && suits(gpu));
      const [card] = usable.sort((a, b) => a.slot.load - b.slot.load);
      if (!card)
        throw new StepFailed("run", `The ${like.model} failed its health check, and is out of service.`);

      const run = await card.slot.during(signal, async (): Promise<GpuRun | undefined> => {
        if (!card.healthy) return undefined;
        const executed = await start(card.gpu);
        if (!executed.usedCuda) return executed;
        const isSuspect = executed.cudaError || executed.ending.kind !== "exited" || withoutProbe;
        if (isSuspect) card.healthy = await this.runner.healthy(card.gpu);
        return { ...executed, gpu: card.gpu, ...(!card.healthy && { gpuLost: true }) };
      });
      return run ?? this.turn(need, signal)(start);
    };
  }
}
