export { type Check, checkRunner } from "./checks.ts";
export type { Executed, Execution, Limits, Mount, Runner, RunnerSettings } from "./execution.ts";
export { DEFAULT_PATH } from "./image-root.ts";
export { openRunner } from "./runner.ts";
