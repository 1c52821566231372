import type { Execution } from "./execution.ts";
import type { Supervised } from "./supervisor.ts";

/** An execution, with all that the runner adds to it. */
export interface Command extends Pick<Execution, "argv" | "cwd" | "env" | "mounts" | "limits" | "network"> {
  /** Host paths that the command must be able to read at the same place: certificates, the driver, CUPTI. */
  shown: string[];
  devices: string[];
  /** Folders that the loader must search, even if the command changes LD_LIBRARY_PATH. */
  libraries: string[];
  /** Whether to keep a log for the probe and the tripwire. */
  logsCuda: boolean;
}

/** Where commands run: in the sandbox or, if the operator says so, without it. */
export interface Backend {
  /** Where commands find the runner's native parts. */
  readonly native: string;
  sees(path: string): boolean;
  run(command: Command, signal?: AbortSignal): Promise<Supervised>;
}
