import { succeeded } from "@cubisect/model";
import type { Executed } from "@cubisect/runner";

/** A larger number, or a negative one, is the program's mistake and no wish for another GPU. */
const MOST_GPUS = 16;

const NO_SUCH_GPU = /invalid device (ordinal|id)\b|CUDA_ERROR_INVALID_DEVICE\b|cudaErrorInvalidDevice\b/i;
const MORE =
  "(2|two|4|four|8|eight|multiple|more than (1|one))( or more)?( CUDA(.capable)?| visible)? (GPU|CUDA device)s?";
const NEEDS_MORE = new RegExp(
  `\\b(need|require)s? (at least )?${MORE}\\b|\\b${MORE} (are |is )?(required|needed)`,
  "i",
);

/** Why a run says nothing, if the program wanted more than the one GPU that a run has. */
export function secondGpuObstacle(
  { missingGpu, kernels, cudaError, ending, stdout, stderr }: Executed,
  hasTests: boolean,
): string | undefined {
  if (missingGpu !== undefined && (missingGpu < 1 || missingGpu >= MOST_GPUS)) return undefined;
  const said = (pattern: RegExp) => pattern.test(stderr) || pattern.test(stdout);
  const failedForIt = !succeeded(ending) && said(NO_SUCH_GPU);
  // A program that went on to launch kernels has only mentioned what it cannot do here.
  const gaveUp = kernels.length === 0 && !cudaError && said(NEEDS_MORE);
  // A suite skips its tests for several GPUs, and may check that a wrong number is refused.
  const wantsOne = failedForIt || (!hasTests && (missingGpu !== undefined || gaveUp));
  return wantsOne ? "The program wants a second GPU, and a run has only one." : undefined;
}
