import type { Files } from "@cubisect/model";
import { minorOf } from "../conda/versions.ts";
import type { Toolkit } from "./toolkit.ts";

/** The parts of a toolkit that conda-forge packs apart from nvcc: their headers, package, and what to link. */
const LIBRARIES: [header: RegExp, packageName: string, link?: string][] = [
  [/^curand\.h$/, "libcurand-dev", "curand"],
  [/^curand_\w+\.h$/, "libcurand-dev"],
  [/^cublasLt\.h$/, "libcublas-dev", "cublasLt"],
  [/^cublas\w*\.h$/, "libcublas-dev", "cublas"],
  [/^cufft\w*\.h$/, "libcufft-dev", "cufft"],
  [/^cusparse(_v2)?\.h$/, "libcusparse-dev", "cusparse"],
  [/^cusolver\w*\.h$/, "libcusolver-dev", "cusolver"],
  [/^npp\w*\.h$/, "libnpp-dev"],
  [/^nvjpeg\.h$/, "libnvjpeg-dev", "nvjpeg"],
  [/^nvJitLink\.h$/, "libnvjitlink-dev", "nvJitLink"],
  [/^nvrtc\.h$/, "cuda-nvrtc-dev", "nvrtc"],
  [/^cufile\.h$/, "libcufile-dev", "cufile"],
  [/^cupti\w*\.h$/, "cuda-cupti-dev", "cupti"],
  [/^nvml\.h$/, "cuda-nvml-dev"],
  [/^nvtx3\//, "cuda-nvtx-dev"],
  [/^cuda_profiler_api\.h$/, "cuda-profiler-api"],
];

function includedLibraries(files: Files): { header: string; packageName: string; link?: string }[] {
  const includes = Object.values(files).flatMap(
    (text) => text.match(/^[ \t]*#[ \t]*include[ \t]*[<"][^>"\n]+/gm) ?? [],
  );
  return includes.flatMap((line) => {
    const header = line.replace(/^[^<"]*./, "");
    const [, packageName, link] = LIBRARIES.find(([pattern]) => pattern.test(header)) ?? [];
    return packageName && !(header in files) ? [{ header, packageName, link }] : [];
  });
}

/** `-lcurand` for a reproducer that includes `curand.h`. */
export function librariesToLink(files: Files): string[] {
  return [...new Set(includedLibraries(files).flatMap(({ link }) => (link ? [`-l${link}`] : [])))];
}

/** conda specs for the libraries that the reproducer includes and its toolkit lacks, as that toolkit had them. */
export function librariesLacking(
  { headers, version }: Toolkit,
  files: Files,
  packages: Record<string, string>,
): string[] {
  const missing = includedLibraries(files).filter(
    ({ header, packageName }) =>
      !headers.includes(header.replace(/\/.*/, "")) && !(`conda:${packageName}` in packages),
  );
  const names = [...new Set(missing.map(({ packageName }) => packageName))].sort();
  // A release of the library that the user names belongs to a toolkit of its own.
  const isNamed = names.some((name) => `conda:${name.replace(/-dev$/, "")}` in packages);
  return names.length === 0 || isNamed ? names : [...names, `cuda-version=${minorOf(version)}`];
}
