import type { CudaError, Ending, Gpu, Kernel } from "@cubisect/model";

/**
 * A file or folder. Mounts apply in order, so a later one may lie inside an earlier one. A folder at `/` is an unpacked
 * container image. It is always read-only, and takes the place of the host's system folders.
 */
export interface Mount {
  from: string;
  to: string;
  writable?: boolean;
}

export interface Limits {
  seconds: number;
  /** The limit for all processes together, including their files in /tmp and /dev/shm. */
  memoryBytes: number;
  processes: number;
  /** The limit for standard output and standard error together. */
  outputBytes: number;
  /** The limit for the writable mounts, /tmp and /dev/shm together, including files that were there before. */
  diskBytes: number;
}

export interface Execution {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** The file that is its standard input. Default: an empty one. */
  stdin?: string;
  /** It uses this process's own standard streams, and where those are a terminal it gets one. Nothing is collected. */
  attached?: boolean;
  mounts: Mount[];
  limits: Limits;
  /** Files that the command should have no need of. `Executed.openedTrap` says if it opened one. */
  traps?: string[];
  /** For installs and `--setup` only. Also brings DNS, CA certificates and the host's proxy settings. */
  network?: boolean;
  /** With these, that network is only a proxy that leads to them. */
  hosts?: string[];
  /** Present for a run of the user's program, which sees this GPU alone. No `gpu`: the machine has none. */
  cuda?: { gpu: Gpu | undefined; probe: boolean };
  /** With the probe, the command may start before the GPU is its own. CUDA's start then waits for this. */
  gpuTurn?: Promise<void>;
}

export interface Executed {
  ending: Ending;
  stdout: string;
  stderr: string;
  /** Standard output as it was written. Decoding makes different bytes look the same. */
  stdoutBytes: Buffer;
  openedTrap?: string;
  /** Hosts that it asked for, and that are not among `Execution.hosts`. */
  refusedHosts?: string[];
  /** The command's own wall time. Neither this nor the limit counts `waitedSeconds`. */
  seconds: number;
  /** Of all its processes together. */
  cpuSeconds: number;
  /** How long it waited for `gpuTurn`. */
  waitedSeconds?: number;
  peakMemoryBytes: number;
  /** One of the command's processes started the driver, or looked for it on a machine that has none. */
  usedCuda: boolean;
  cudaError?: CudaError;
  /** It started the driver without the probe, which it was meant to load. */
  escapedProbe?: boolean;
  kernels: Kernel[];
  /** Copies and sets, by direction, and the most that any one process had allocated. Absent where not all is known. */
  gpuUse?: { transfers: Kernel[]; peakBytes: number };
  /** The driver refused it memory, whether or not it coped. */
  ranOutOfGpuMemory?: boolean;
  /** The number of a GPU that it chose, and does not have. */
  missingGpu?: number;
  disturbed?: "throttled" | "shared";
  notes: string[];
}

export interface Runner {
  gpus: Gpu[];
  /** The entries of the host's PATH that the sandbox can see. */
  systemPath: string;
  /** Whether a host path is visible at the same path inside. */
  sees(path: string): boolean;
  /**
   * Once aborted, rejects with the signal's reason after the whole process tree is gone. A command that
   * cannot be started exits 127 with a message.
   */
  execute(execution: Execution, signal?: AbortSignal): Promise<Executed>;
  memoryBytesOf(gpu: Gpu): number;
  /** Whether a test kernel runs on this GPU. */
  healthy(gpu: Gpu): Promise<boolean>;
  close(): Promise<void>;
}

export interface RunnerSettings {
  home: string;
  /** More host folders to show, read-only. */
  mounts?: string[];
  /** False is the operator's opt-out, for containers that refuse namespaces. */
  sandbox?: boolean;
  /** False lets sandboxed commands make every system call. */
  syscallFilter?: boolean;
}
