import { compilePattern, type JobRequest } from "@cubisect/model";
import type { GpuRun } from "../steps/gpus.ts";

/** What each framework prints before it carries on without the GPU, and what the user can do about it. */
const WARNINGS: [warning: RegExp, framework: string, advice?: string][] = [
  [
    /CUDA-enabled jaxlib is not installed|No GPU\/TPU found, falling back to CPU/,
    "JAX",
    "Its wheels need an extra, as in pypi:jax[cuda12].",
  ],
  [/UserWarning: CUDA initialization: /, "PyTorch"],
  [/Skipping registering GPU devices|failed call to cuInit/, "TensorFlow"],
  [/Failed to create CUDAExecutionProvider/, "ONNX Runtime"],
];

/** PyTorch's CPU build says nothing, so the sign is a script that picks its own device. */
const PICKS_DEVICE = /^[^#\n]*(\bif\b[^#\n]*|= *torch\.)cuda\.is_available\(\)/m;

/** Why a run that passed says nothing about the GPU. One that fails on the CPU has still failed. */
export function cpuFallback(
  { stdout, stderr, usedCuda }: GpuRun,
  { files, match }: Pick<JobRequest, "files" | "match">,
): string | undefined {
  const output = `${stderr}\n${stdout}`;
  if (match && compilePattern(match).find(output) !== undefined) return undefined;
  const [, framework, advice] = WARNINGS.find(([warning]) => warning.test(output)) ?? [];
  if (framework)
    return [`${framework} fell back on the CPU, so the GPU was not tested.`, advice].join(" ").trim();
  const picksDevice = Object.entries(files).some(
    ([name, text]) => /\.(py|ipynb)$/i.test(name) && PICKS_DEVICE.test(text),
  );
  return picksDevice && !usedCuda
    ? "The script found no GPU with cuda.is_available(), and fell back on the CPU. To test the CPU, name that device."
    : undefined;
}
