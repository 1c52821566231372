import type { Access } from "./access.ts";
import type { Execution } from "./execution.ts";
import type { Launch, Supervised } from "./supervisor.ts";

/** An execution, with all that the runner adds to it. */
export interface Command extends Omit<Execution, "cuda">, Pick<Access, "shown" | "devices" | "libraries"> {
  /** Whether to keep a log for the probe and the tripwire. */
  logsCuda: boolean;
  /** Set for a command whose only way out is a proxy. */
  proxy?: Launch["proxy"];
}

/** Where commands run: in the sandbox or, if the operator says so, without it. */
export interface Backend {
  /** Where commands find the runner's native parts. */
  readonly native: string;
  sees(path: string): boolean;
  run(command: Command, signal?: AbortSignal): Promise<Supervised>;
}
