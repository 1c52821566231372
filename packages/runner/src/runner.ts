import { type Gpu, required } from "@cubisect/model";
import { type Access, gpuAccess, NO_ACCESS, networkAccess, tripwireAccess } from "./access.ts";
import type { Backend, Command } from "./backend.ts";
import { findBubblewrap } from "./bubblewrap.ts";
import { readCudaLog } from "./cuda-log.ts";
import { findCupti } from "./cupti.ts";
import type { Executed, Execution, Runner, RunnerSettings } from "./execution.ts";
import { type GpuDevice, listGpus } from "./gpus.ts";
import { inImage } from "./image-driver.ts";
import { DEFAULT_PATH, rootAmong } from "./image-root.ts";
import { Keeper } from "./keeper.ts";
import { buildNative, partPath } from "./native.ts";
import { entriesOf } from "./paths.ts";
import { Sandbox } from "./sandbox.ts";
import { Unconfined } from "./unconfined.ts";

/** Builds the native parts if need be. Throws an `InputError` if the machine lacks something. */
export async function openRunner(settings: RunnerSettings): Promise<Runner> {
  const bubblewrap = settings.sandbox === false ? undefined : await findBubblewrap();
  const native = await buildNative(settings.home);
  const backend = bubblewrap ? new Sandbox(bubblewrap, native, settings) : new Unconfined(native);
  const { cards } = await listGpus(native);
  const kept = cards.map((card) => ({
    ...card,
    keeper: new Keeper(partPath(native, "keeper"), card.gpu.uuid),
  }));
  return new NativeRunner(backend, kept, cards[0] && findCupti(cards[0].gpu.cuda));
}

/** CUPTI serves one client in a process. A program that uses it beside the probe prints this error. */
const WANTED_CUPTI = /CUPTI_ERROR_MULTIPLE_SUBSCRIBERS/;
const WITHOUT_PROBE = "The program uses CUPTI itself, so it was run again without the probe.";
const PROBE_LOST =
  "The program cleared CUDA_INJECTION64_PATH, so the probe could not see faults that it ignores.";

type WatchedGpu = GpuDevice & { keeper: Keeper };

class NativeRunner implements Runner {
  readonly gpus: Gpu[];
  readonly systemPath: string;

  constructor(
    private readonly backend: Backend,
    private readonly cards: WatchedGpu[],
    private readonly cupti: string | undefined,
  ) {
    this.gpus = cards.map(({ gpu }) => gpu);
    this.systemPath = entriesOf(process.env.PATH).filter(this.sees).join(":") || "/usr/bin:/bin";
  }

  readonly sees = (path: string): boolean => this.backend.sees(path);

  async execute(execution: Execution, signal?: AbortSignal): Promise<Executed> {
    const { cuda } = execution;
    const { native } = this.backend;
    if (!cuda?.gpu) return this.#run(execution, cuda ? tripwireAccess(native) : NO_ACCESS, signal);

    const card = this.#cardOf(cuda.gpu);
    const onHost = gpuAccess(card, cuda.probe ? { native, cupti: this.cupti } : undefined);
    const root = rootAmong(execution.mounts);
    const access = root ? inImage(onHost, card, root) : onHost;
    // Only the probe can make a program wait.
    if (!cuda.probe) await execution.gpuTurn;
    const [executed, disturbed] = await card.keeper.watch(
      (gpuTurn) => this.#run({ ...execution, gpuTurn }, access, signal),
      cuda.probe ? execution.gpuTurn : undefined,
    );
    if (cuda.probe && !executed.cudaError && WANTED_CUPTI.test(executed.stderr + executed.stdout)) {
      const again = await this.execute({ ...execution, cuda: { ...cuda, probe: false } }, signal);
      return { ...again, notes: [WITHOUT_PROBE] };
    }
    return { ...executed, ...(disturbed && { disturbed }) };
  }

  memoryBytesOf(gpu: Gpu): number {
    return this.#cardOf(gpu).memoryBytes;
  }

  async healthy(gpu: Gpu): Promise<boolean> {
    return this.#cardOf(gpu).keeper.healthy();
  }

  async close(): Promise<void> {
    await Promise.all(this.cards.map(({ keeper }) => keeper.close()));
  }

  async #run(execution: Execution, access: Access, signal?: AbortSignal): Promise<Executed> {
    const { network, hosts } = execution;
    if (!network || !hosts)
      return this.#start(execution, access, network ? networkAccess() : NO_ACCESS, signal);
    // Few commands are fenced, and the others should not wait for this module to load.
    const { Fence, PROXY } = await import("./fence.ts");
    const fence = await Fence.open(hosts);
    const fenced = { ...execution, network: false, proxy: PROXY };
    const executed = await this.#start(fenced, access, fence.access, signal).finally(() => fence.close());
    return fence.refused.size > 0 ? { ...executed, refusedHosts: [...fence.refused] } : executed;
  }

  async #start(
    execution: Execution & Pick<Command, "proxy">,
    access: Access,
    network: Access,
    signal?: AbortSignal,
  ): Promise<Executed> {
    const path = execution.env.PATH || (rootAmong(execution.mounts) ? DEFAULT_PATH : this.systemPath);
    const defaults = { HOME: "/tmp", TMPDIR: "/tmp", LANG: "C.UTF-8" };
    const libraries = [...access.libraries, execution.env.LD_LIBRARY_PATH].filter(Boolean).join(":");
    const env = {
      ...defaults,
      ...network.env,
      ...execution.env,
      ...access.env,
      PATH: [path, ...access.programs].join(":"),
    };
    const { cudaLog, sawDriver, ...ran } = await this.backend.run(
      {
        ...execution,
        env: { ...env, ...(libraries && { LD_LIBRARY_PATH: libraries }) },
        mounts: [...execution.mounts, ...network.placed, ...access.placed],
        shown: [...network.shown, ...access.shown],
        devices: access.devices,
        libraries: access.libraries,
        logsCuda: execution.cuda !== undefined,
      },
      signal,
    );
    const facts = readCudaLog(cudaLog);
    if (facts.usedCuda || !sawDriver) return { ...ran, ...facts };
    const escaped = execution.cuda?.probe && { escapedProbe: true, notes: [PROBE_LOST] };
    return { ...ran, ...facts, usedCuda: true, ...escaped };
  }

  #cardOf({ uuid }: Gpu): WatchedGpu {
    return required(
      this.cards.find(({ gpu }) => gpu.uuid === uuid),
      `The GPU ${uuid}`,
    );
  }
}
