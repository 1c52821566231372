import {
  type Gpu,
  gpuMatches,
  type JobRequest,
  metricNamed,
  runsProgram,
  type WorkerInfo,
} from "@cubisect/model";
import { type Hardware, NO_WORKER, noSuchGpu, type TaskRoute, type TrialLocation } from "@cubisect/store";

/** How long a job waits for the hardware that ran its earlier trials, before it starts over on other hardware. */
export const HARDWARE_WAIT_MS = 5 * 60_000;

/** With no workers, `waiting` gives the reason, and `mustRestart` says that only starting over would help. */
export type Routing = TaskRoute & { waiting?: string; mustRestart?: boolean };

type Target = TrialLocation & { online: boolean };

/** Decides where one job's trials may run. */
export class Placement {
  readonly hardware: Hardware;
  /** Whether any reading of the job runs its program, and whether any times it. */
  readonly #runs: boolean;
  readonly #timed: boolean;
  readonly #namesGpu: boolean;
  /** For each `--gpu` value, the hardware that was picked while no trial has bound the job yet. */
  readonly #tentative = new Map<string | undefined, string>();
  readonly #missingSince = new Map<string | undefined, number>();

  constructor(
    request: JobRequest,
    hardware: Hardware,
    fleet: WorkerInfo[],
    /** Whether GPU workers will come when there is work for them. */
    private readonly expectsGpus = false,
  ) {
    const readings = [request, ...(request.readings ?? [])];
    this.#runs = readings.some(runsProgram);
    this.#timed = readings.some(({ metric }) => metric !== undefined && !metricNamed(metric).exact);
    this.#namesGpu = Boolean(request.gpu);
    this.hardware = { ...hardware };
    // The job fixes one architecture, since each worker would otherwise build for its own GPU.
    if (!this.#runs && !request.arch && !request.gpu) {
      this.hardware.arch ??= fleet.flatMap(({ gpus }) => gpus)[0]?.arch ?? "sm_90";
    }
  }

  route(fleet: WorkerInfo[], wanted: string | undefined, now = Date.now()): Routing {
    const targets = targetsOf(fleet);
    const withGpu = targets.filter(({ gpu }) => gpu && gpuMatches(gpu, wanted));
    const awaitsGpu = this.#runs && (withGpu.length > 0 || this.expectsGpus);
    const suitable = wanted || awaitsGpu ? withGpu : targets;
    const online = suitable.filter((target) => target.online);
    const bound = this.#bound(wanted);
    const alike = online.filter(({ platform }) => !bound || platform === bound.platform);
    const name = bound?.name ?? this.#pick(alike, wanted);
    const chosen = (wanted ? withGpu : targets).filter((one) => one.online && this.#nameOf(one) === name);

    if (name !== undefined && chosen.length > 0) {
      this.#missingSince.delete(wanted);
      const sites = this.#timed ? chosen.slice(0, 1) : chosen;
      const workers = [...new Set(sites.map(({ workerId }) => workerId))];
      return { workers, gpus: sites.flatMap(({ gpu }) => gpu?.uuid ?? []) };
    }
    const nowhere = { workers: [], gpus: [] };
    if (!bound) {
      if (wanted) return { ...nowhere, waiting: noSuchGpu(wanted) };
      return { ...nowhere, waiting: awaitsGpu ? "No worker with a GPU is online." : NO_WORKER };
    }
    const since = this.#missingSince.get(wanted) ?? now;
    this.#missingSince.set(wanted, since);
    return {
      ...nowhere,
      waiting: `Its trials so far ran on ${bound.name ?? bound.platform}, which is not in service.`,
      mustRestart: now - since > HARDWARE_WAIT_MS && online.some(({ gpu }) => gpu || !bound.hasGpu),
    };
  }

  /**
   * Decides whether a trial's result may be used. The first result binds the job to its platform, and the first
   * that used a GPU or was timed binds it to that hardware. Later results from anywhere else are refused.
   */
  accept(
    site: TrialLocation,
    wanted: string | undefined,
    used: Gpu | undefined,
  ): "bound" | "accepted" | "refused" {
    const { platform } = site;
    const name = used || this.#timed ? this.#nameOf({ ...site, gpu: used ?? site.gpu }) : undefined;
    const bound = this.#bound(wanted);
    if (bound && bound.platform !== platform) return "refused";
    if (bound && (!name || name === bound.name)) return "accepted";
    if (bound?.name) return "refused";
    const others = this.hardware.bound?.filter((one) => one !== bound) ?? [];
    this.hardware.bound = [...others, { wanted, platform, name, hasGpu: Boolean(used) }];
    return "bound";
  }

  #bound(wanted: string | undefined) {
    return this.hardware.bound?.find((one) => one.wanted === wanted);
  }

  /** Picks hardware at random, so that jobs spread over a mixed fleet, and then keeps to that pick. */
  #pick(online: Target[], wanted: string | undefined): string | undefined {
    const names = online.map((target) => this.#nameOf(target));
    const name =
      names.find((one) => one === this.#tentative.get(wanted)) ??
      names[Math.floor(Math.random() * names.length)];
    if (name !== undefined) this.#tentative.set(wanted, name);
    return name;
  }

  /** Describes the hardware in as much detail as matters to this job. Equal names are interchangeable. */
  #nameOf({ host, platform, gpu }: TrialLocation): string {
    if (!gpu || !(this.#runs || this.#namesGpu)) return this.#timed ? `${host} (${platform})` : platform;
    const which = this.#timed ? `${gpu.model} ${gpu.uuid}` : gpu.model;
    return `${which} with driver ${gpu.driver} (${platform})`;
  }
}

/** Lists a target for each healthy GPU, and one for each worker that has no healthy GPU. */
function targetsOf(fleet: WorkerInfo[]): Target[] {
  return fleet.flatMap(({ id, host, platform, state, gpus }) => {
    const target = { workerId: id, host, platform, online: state === "online" };
    const healthy = gpus.filter((gpu) => gpu.healthy);
    return healthy.length > 0 ? healthy.map((gpu) => ({ ...target, gpu })) : [target];
  });
}
