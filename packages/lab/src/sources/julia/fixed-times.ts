import { stack, stepIn } from "../../layer.ts";
import type { Executor, FileSet, Input } from "../../steps/step.ts";

/** Before 1.11, Julia precompiles a package again when a source file's time of modification has changed. */
export function fixingTimes(folder: string): string[] {
  return ["find", folder, "-exec", "touch", "-h", "-d", "@1000000000", "{}", "+"];
}

/** These files, with the same times in every job. */
export async function withFixedTimes(set: FileSet, executor: Executor): Promise<Input> {
  const output = "/cubisect/sources";
  const inputs: Record<string, Input> = { [output]: { kind: "files", ...set } };
  const step = stepIn(stack(), { kind: "build", command: fixingTimes(output), inputs, output });
  return (await executor.make({ step, read: () => null })).input;
}
