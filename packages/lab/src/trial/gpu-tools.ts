import { existsSync } from "node:fs";
import type { Gpu } from "@cubisect/model";
import { INSIDE } from "../layer.ts";
import { installPrefix } from "../sources/conda/prefix.ts";
import { programInImage } from "../sources/image/image.ts";
import type { Executor, Step } from "../steps/step.ts";

/** For each tool, the name of its prefix and conda-forge's packages. */
const TOOLS = {
  "compute-sanitizer": { name: "sanitizer", packages: ["cuda-sanitizer-api"] },
  "cuda-gdb": { name: "debugger", packages: ["cuda-gdb", "cuda-nvdisasm"] },
};
export type GpuToolName = keyof typeof TOOLS;

export interface GpuTool {
  program: string;
  /** What a step needs in order to see it. */
  inputs: Step["inputs"];
}

/** The machine's own, which suits its driver, or that of the step's image. Failing that, conda-forge's. */
export async function findGpuTool(
  tool: GpuToolName,
  { step, gpu, onPath }: { step: Step; gpu: Gpu; onPath: string | undefined },
  executor: Executor,
  home: string,
): Promise<GpuTool> {
  const folders = [step.env.CUDA_HOME, "/usr/local/cuda"].filter((folder) => folder !== undefined);
  const own =
    INSIDE.image in step.inputs
      ? await programInImage(step, tool, executor)
      : (onPath ?? folders.map((folder) => `${folder}/bin/${tool}`).find(existsSync));
  if (own) return { program: own, inputs: {} };

  const { name, packages } = TOOLS[tool];
  const wanted = { title: tool, name, specs: [...packages, `cuda-version<=${gpu.cuda}`], exact: true };
  const { path, input } = await installPrefix(wanted, () => null, executor, home);
  return { program: `${path}/bin/${tool}`, inputs: { [path]: input } };
}
