import { InputError, type Lab, type Order, shortName, type TrialResult } from "@cubisect/model";
import type { LabCall, LabQuery, TaskRoute } from "@cubisect/store";
import type { Dispatcher } from "./dispatcher.ts";
import type { Placement } from "./placement.ts";
import type { Prebuilds } from "./prebuilds.ts";
import type { Recorder } from "./recorder.ts";
import { retryMachineErrors } from "./retry.ts";
import { errorOf } from "./task-errors.ts";

/** A job is stopped once this many GPUs have failed their health check after running it. */
const MAX_LOST_GPUS = 3;

export interface LedJob {
  workerId: string;
  /** The job's `--gpu` option. */
  gpu: string | undefined;
  /** Whether it could use any number of workers. One trial more then waits, which makes an elastic fleet grow. */
  canSpread: boolean;
  dispatcher: Dispatcher;
  placement: Placement;
  recorder: Recorder;
  /** Set if other workers may build for its trials. */
  prebuilds: Prebuilds | undefined;
  /** This worker's own lab for the job, unless it is only a coordinator. */
  local: Lab | undefined;
  signal: AbortSignal;
  startOver(): void;
}

/** A lab whose trials run on any suitable worker. Its other calls are made on this worker, if that has a lab. */
export function queuedLab(job: LedJob): Lab {
  const { dispatcher, placement, recorder, local } = job;
  /** For each environment, the workers that have built it, and what that cost. */
  const builds = new Map<string, { workers: Set<string>; ms: number }>();
  let lostGpus = 0;
  /** The worker that answered the last query, and so has the repository at hand. */
  let informed: string | undefined;

  function withRetries<T>(work: () => Promise<T>, signal = job.signal): Promise<T> {
    return retryMachineErrors(signal, recorder.waiter(), work);
  }

  /** Queues a call for some worker to make. `narrow` picks among the suitable workers. */
  async function send(call: LabCall, signal: AbortSignal, narrow = (workers: string[]) => workers) {
    const label = labelOf(call);
    const wanted = (call.method === "trial" ? call.order.selection.gpu : undefined) ?? job.gpu;
    const setWaiting = recorder.waiter();
    const route = (): TaskRoute => {
      const { workers, gpus, waiting, mustRestart } = placement.route(dispatcher.fleet, wanted);
      setWaiting(waiting);
      if (mustRestart) job.startOver();
      return { workers: narrow(workers), gpus };
    };
    const request = { lease: recorder.lease, label, call: { ...call, arch: placement.hardware.arch }, route };
    return { wanted, reply: await dispatcher.send(request, signal).finally(() => setWaiting(undefined)) };
  }

  function query<Method extends LabQuery>(method: Method, suitsThisWorker = () => true): Lab[Method] {
    const ask = async (args: unknown[]): Promise<unknown> => {
      if (local && suitsThisWorker()) return Reflect.apply(local[method], local, args);
      const preferInformed = (workers: string[]) =>
        informed && workers.includes(informed) ? [informed] : workers;
      const { reply } = await send({ method, args }, job.signal, preferInformed);
      informed = reply.kind === "answer" ? reply.workerId : undefined;
      if (reply.kind !== "answer") throw errorOf(reply);
      return reply.value;
    };
    return ((...args: unknown[]) => withRetries(() => ask(args))) as Lab[Method];
  }

  async function trial(order: Order, signal: AbortSignal): Promise<TrialResult> {
    const environment = JSON.stringify({ ...order, variant: order.variant?.id });
    const asked = Date.now();
    // A repeated trial waits for a worker that has the build, but no longer than a new build would take.
    const preferBuilders = (workers: string[]) => {
      const build = builds.get(environment);
      const builders = workers.filter((worker) => build?.workers.has(worker));
      return build && builders.length > 0 && Date.now() - asked < build.ms ? builders : workers;
    };
    const { result, site, wanted } = await withRetries(async () => {
      const call = { method: "trial" as const, order };
      const route = placement.route(dispatcher.fleet, order.selection.gpu ?? job.gpu);
      const shared = await job.prebuilds?.for(order, labelOf(call), route, signal);
      const { reply, wanted } = await send({ ...call, shared }, signal, preferBuilders);
      if (reply.kind !== "trial") throw errorOf(reply);
      return { ...reply, wanted };
    }, signal);

    const { gpu, gpuLost, seconds } = result.observation;
    if (gpuLost && ++lostGpus >= MAX_LOST_GPUS) {
      throw new InputError(
        `${lostGpus} GPUs failed their health check after running this job, so it was stopped.`,
      );
    }
    const status = gpuLost ? "refused" : placement.accept(site, wanted, gpu);
    if (status === "bound") recorder.keepHardware(placement.hardware);
    if (status === "refused") {
      await dispatcher.refreshFleet().catch(() => {});
      return trial(order, signal);
    }
    const { install = 0, setup = 0, build = 0 } = seconds;
    const known = builds.get(environment) ?? { workers: new Set(), ms: 1000 * (install + setup + build) };
    builds.set(environment, known);
    known.workers.add(site.workerId);
    return result;
  }

  return {
    // Speculative trials help only while slots are idle, so each running job gets an equal share of the slots.
    get parallel() {
      const { workers } = placement.route(dispatcher.fleet, job.gpu);
      const usable = dispatcher.fleet.filter(({ id }) => workers.includes(id));
      const slots = usable.reduce((sum, worker) => sum + worker.slots, 0);
      return Math.max(1, Math.ceil(slots / Math.max(1, dispatcher.runningJobs))) + (job.canSpread ? 1 : 0);
    },
    // The default toolkit depends on the driver, so the plan is made where the trials can run.
    plan: query("plan", () => placement.route(dispatcher.fleet, job.gpu).workers.includes(job.workerId)),
    trial,
    built: query("built"),
    alike: query("alike"),
    releasesBetween: query("releasesBetween"),
    commitsBetween: query("commitsBetween"),
    buildCosts: query("buildCosts"),
    canCheckOut: query("canCheckOut"),
    describe: query("describe"),
    hunks: query("hunks"),
  };
}

function labelOf(call: LabCall): string {
  if (!("order" in call)) return call.method === "plan" ? "listing the candidates" : "reading the history";
  const { commit, packages = {}, toolkit } = call.order.selection;
  const parts = [
    ...(commit ? [`commit ${shortName(commit)}`] : []),
    ...Object.entries(packages).map((entry) => entry.join(" ")),
    ...(toolkit ? [`toolkit ${toolkit}`] : []),
  ];
  return parts.join(", ") || "a trial";
}
