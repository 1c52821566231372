import { join, relative } from "node:path";
import { readLeftFile } from "../../disk.ts";
import type { Layer } from "../../layer.ts";
import { type Executor, partOf, type Step } from "../../steps/step.ts";
import { withFixedTimes } from "./fixed-times.ts";
import type { Installed } from "./resolve-script.ts";

const FILE = "src/initialization.jl";
const CHECK = `v"11" <= driver < v"13-"`;
const LIFTED = `v"11" <= driver`;
const NOTE =
  "CUDA.jl 5.4 to 5.8.2 refuse a CUDA 13 driver by one version check in src/initialization.jl. That check was " +
  "lifted in the installed copy of every candidate that has it.";

/**
 * Lays a copy of that file, without the check, over the installed one. It does so whatever the driver is, since
 * a build may be made on a machine that has none.
 */
export async function liftDriverCheck(
  packages: Installed[],
  inputs: Step["inputs"],
  executor: Executor,
): Promise<Partial<Layer>> {
  const cuda = packages.find(({ name }) => name === "CUDA");
  const path = cuda && join(cuda.source, FILE);
  const [root, input] = Object.entries(inputs).find(([at]) => path?.startsWith(`${at}/`)) ?? [];
  if (!path || !root || !input) return {};
  const text = await executor.inspect(input, path, async (folder) =>
    String((await readLeftFile(folder, relative(root, path), 2 ** 20)) ?? ""),
  );
  if (!text.includes(CHECK)) return {};
  const lifted = await withFixedTimes({ files: { [FILE]: text.replace(CHECK, LIFTED) } }, executor);
  return { inputs: { [path]: partOf(lifted, FILE) }, notes: [NOTE] };
}
