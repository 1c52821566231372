import { succeeded } from "@cubisect/model";
import type { GpuRun } from "../steps/gpus.ts";

/** CUDA errors that are about this machine and its driver, not about the program. */
const REFUSALS: Record<number, string> = {
  3: "The driver could not be initialised",
  35: "The driver is older than this toolkit needs",
  46: "The GPU is busy or unavailable",
  100: "The driver found no GPU",
  209: "The program has no code for this GPU; check --arch",
  214: "The GPU has a memory error that cannot be corrected",
  221: "The driver has no compiler for PTX",
  222: "The program's PTX is newer than the driver",
  802: "The system is not ready for CUDA",
  803: "The driver and the kernel module do not match",
  804: "The driver's compatibility package does not suit this GPU",
};

const UNSTARTABLE =
  /error while loading shared libraries: .*|version `GLIBC(?:XX)?_[\d.]+' not found|CUDA driver version is insufficient.*/;

/** Why a run says nothing about its candidate, whatever the language. */
export function runObstacle(run: GpuRun, sanitized: boolean): string | undefined {
  const { cudaError, usedCuda, gpu, gpuLost, ending, stdout, stderr } = run;
  if (gpuLost) return "The GPU failed its health check after this run.";
  // A program that is linked with the driver stops at the first function that the tripwire lacks.
  if (!gpu && (usedCuda || /undefined symbol: cu[A-Z]/.test(stderr)))
    return "The program needs a GPU, and this machine has none. --build-only judges its build alone.";
  const refusal = cudaError && REFUSALS[cudaError.code];
  if (refusal) return `${refusal} (${cudaError.name}).`;
  const sanitizerError =
    sanitized && /^========= Error: (?!process didn't|Target application|Race)(.*)/m.exec(stdout)?.[1];
  if (sanitizerError) return `compute-sanitizer cannot run here: ${sanitizerError}`;
  const unstartable = !succeeded(ending) && UNSTARTABLE.exec(stderr)?.[0];
  return unstartable ? `The program cannot start here: ${unstartable}` : undefined;
}
