import { existsSync } from "node:fs";
import type { Gpu, SanitizerTool } from "@cubisect/model";
import type { Lookups } from "../cache/lookups.ts";
import { INSIDE } from "../layer.ts";
import { installPrefix } from "../sources/conda/prefix.ts";
import { programInImage } from "../sources/image/image.ts";
import type { Executor, Step } from "../steps/step.ts";

// Without the first, an error that the program handles would be a finding.
const OPTIONS = [
  "--report-api-errors=no",
  "--target-processes=all",
  "--launch-timeout=0",
  "--show-backtrace=device",
  "--print-limit=1024",
];

/** Newer releases print only base names unless given this option, which older ones refuse. */
const WITH_PATHS = 'exec "$0" $("$0" --help | grep -q -e --strip-paths && echo --strip-paths=no) "$@"';

export interface Sanitizing {
  tool: SanitizerTool;
  gpu: Gpu;
  /** The compute-sanitizer on the host's PATH. */
  onPath: string | undefined;
}

/** The same run under compute-sanitizer: the machine's or the image's own, which suits its driver, or conda-forge's. */
export async function underSanitizer(
  run: Step,
  { tool, gpu, onPath }: Sanitizing,
  executor: Executor,
  { home }: Lookups,
): Promise<Step> {
  const under = (program: string, inputs: Step["inputs"] = {}): Step => ({
    ...run,
    command: ["sh", "-c", WITH_PATHS, program, `--tool=${tool}`, ...OPTIONS, ...run.command],
    inputs: { ...run.inputs, ...inputs },
    withoutProbe: true,
  });
  const folders = [run.env.CUDA_HOME, "/usr/local/cuda"].filter((folder) => folder !== undefined);
  const own =
    INSIDE.image in run.inputs
      ? await programInImage(run, "compute-sanitizer", executor)
      : (onPath ?? folders.map((folder) => `${folder}/bin/compute-sanitizer`).find(existsSync));
  if (own) return under(own);

  const specs = ["cuda-sanitizer-api", `cuda-version<=${gpu.cuda}`];
  const wanted = { title: "compute-sanitizer", name: "sanitizer", specs, exact: true };
  const { path, input } = await installPrefix(wanted, () => null, executor, home);
  return under(`${path}/bin/compute-sanitizer`, { [path]: input });
}
