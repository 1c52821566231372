// What GPU packages need at run time, and do not ask for themselves.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Files } from "@cubisect/model";
import type { Layer } from "../../layer.ts";
import type { TrialSpec } from "../../spec.ts";
import { minorOf } from "../conda/versions.ts";
import { isToolkitFolder } from "../toolkit/installed.ts";
import { imports } from "./requirements.ts";

/** CuPy's `ctk` extra stands for this, but releases before 14 lack the extra. */
const CUPY_LIBRARIES = "cuda-toolkit[cudart,nvrtc,cublas,cufft,cusolver,cusparse,curand]";

/** Drivers for CUDA 13 run these builds too. */
const DEFAULT_CUDA = "12";

/** Triton builds a C module each time that it launches a new kernel, and `torch.compile` uses Triton. */
export function usesTriton({ files, selection }: Pick<TrialSpec, "files" | "selection">): boolean {
  return (
    imports(files, "triton") ||
    Object.values(files).some((text) => /\btorch\.compile\b/.test(text)) ||
    Object.keys(selection.packages ?? {}).some((id) => /:(pytorch-)?triton$/i.test(id))
  );
}

/** With a toolkit, a numba that is under test uses the CUDA target of its own, which numba-cuda would replace. */
export function needsNumbaCuda({ files, selection }: TrialSpec): boolean {
  const { toolkit, packages = {}, commitOf } = selection;
  const isUnderTest = [...Object.keys(packages), commitOf].some((id) => id && /:numba$/i.test(id));
  return usesNumbaCuda(files) && !(toolkit && isUnderTest);
}

function usesNumbaCuda(files: Files): boolean {
  return Object.values(files).some((text) =>
    /\bnumba\.cuda\b|^[ \t\uFEFF]*from +numba +import +(\([^)]*|.*)\bcuda\b/m.test(text),
  );
}

/** The wheels to add to those of these names, where the index has them. */
export function companionsOf(names: string[], spec: TrialSpec): string[] {
  const { toolkit } = spec.selection;
  const hasLibraries = toolkit !== undefined && isToolkitFolder(toolkit);
  // A toolkit from conda-forge is only the compiler, so its libraries come as wheels of the same release.
  const release = toolkit && !hasLibraries ? minorOf(toolkit) : undefined;
  const cupy = names.flatMap((name) => {
    const major = /^cupy-cuda(\d+)x$/.exec(name)?.[1];
    if (!major || hasLibraries) return [];
    return [`${CUPY_LIBRARIES}==${release?.startsWith(`${major}.`) ? release : major}.*`, `${name}[ctk]`];
  });
  // numba-cuda would replace the CUDA target that a saved environment had.
  const isSaved = Boolean(spec.lockfile ?? spec.selection.locked);
  const hasNumbaCuda =
    names.includes("numba-cuda") || (!isSaved && names.includes("numba") && needsNumbaCuda(spec));
  const extra = `numba-cuda[cu${release?.split(".")[0] ?? DEFAULT_CUDA}]`;
  const numba = hasLibraries ? ["numba-cuda"] : [...(release ? [`cuda-toolkit==${release}.*`] : []), extra];
  // Triton imports setuptools, and before 3.2 did not say so.
  return [...cupy, ...(hasNumbaCuda ? numba : []), ...(usesTriton(spec) ? ["setuptools"] : [])];
}

/** Before version 14, CuPy finds its libraries only on the loader's path, and their headers by CUDA_PATH. */
export function cupyLayer(cudaLibraries: string[], { env }: Layer): Partial<Layer> {
  const runtime = cudaLibraries.find((folder) => /\/(cuda_runtime|cu\d+)\/lib$/.test(folder));
  return { libraries: cudaLibraries, env: runtime && !env.CUDA_PATH ? { CUDA_PATH: dirname(runtime) } : {} };
}

/** conda-forge's Python of the same release, where the machine's lacks the headers that Triton needs. */
export function pythonWithHeaders({ inputs, versions }: Partial<Layer>): string[] {
  if (!versions?.python || !inputs) return [];
  const release = minorOf(versions.python);
  const hasHeaders = Object.keys(inputs).some((folder) =>
    ["", "t"].some((threads) => existsSync(`${folder}/include/python${release}${threads}/Python.h`)),
  );
  return hasHeaders ? [] : [`python=${release}`];
}
