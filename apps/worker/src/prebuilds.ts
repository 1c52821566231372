import {
  type JobRequest,
  metricNamed,
  type Order,
  runsProgram,
  type SharedSteps,
  usesBuildTrees,
} from "@cubisect/model";
import type { Lease, TaskRoute } from "@cubisect/store";
import type { Dispatcher } from "./dispatcher.ts";

/** A project's tree and an image stay on one machine, and a build that is timed must be made each time. */
export function canBuildElsewhere(request: JobRequest): boolean {
  const timesBuild = request.metric !== undefined && metricNamed(request.metric).stage === "build";
  return (
    runsProgram(request) && !usesBuildTrees(request) && !request.image && !request.offline && !timesBuild
  );
}

/** Has workers with no GPU fetch and build for one job's trials, so that no GPU worker's slot waits for a compiler. */
export class Prebuilds {
  readonly #made = new Map<string, SharedSteps>();
  #hasFailed = false;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly lease: Lease,
  ) {}

  /** Gives nothing where the trial's own worker must build: it only saves time, and so is never waited for in vain. */
  async for(order: Order, label: string, { workers, gpus }: TaskRoute, signal: AbortSignal) {
    const { dispatcher, lease } = this;
    const runners = dispatcher.fleet.filter(({ id }) => workers.includes(id));
    const gpu = runners.flatMap((worker) => worker.gpus).find(({ uuid }) => gpus.includes(uuid));
    // Only remote workers have a way to the shared cache. A reduction's variants are each run once, and mostly fail.
    if (!gpu || order.fresh || order.variant || this.#hasFailed || !runners.every(({ remote }) => remote))
      return undefined;
    const key = JSON.stringify([{ ...order, turn: undefined, timeout: undefined }, gpu.arch, gpu.cuda]);
    if (this.#made.has(key)) return this.#made.get(key);

    const builders = () =>
      dispatcher.fleet
        .filter((one) => one.remote && one.state === "online" && one.gpus.length === 0)
        .filter(({ platform }) => platform === runners[0]?.platform)
        .map(({ id }) => id);
    if (builders().length === 0) return undefined;
    const deserted = new AbortController();
    const route = () => {
      if (builders().length === 0) deserted.abort();
      return { workers: builders(), gpus: [] };
    };
    const request = {
      lease,
      label: `building ${label}`,
      call: { method: "prepare" as const, order, gpu },
      route,
    };
    const reply = await dispatcher
      .send(request, AbortSignal.any([signal, deserted.signal]))
      .catch(() => signal.throwIfAborted());
    this.#hasFailed ||= reply?.kind === "trouble";
    if (reply?.kind !== "prepared") return undefined;
    this.#made.set(key, reply.shared);
    return reply.shared;
  }
}
