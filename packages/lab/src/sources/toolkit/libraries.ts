import type { Files } from "@cubisect/model";
import { minorOf } from "../conda/versions.ts";
import type { Toolkit } from "./toolkit.ts";

/** A part of a toolkit that conda-forge packs apart from nvcc. */
interface Library {
  packageName: string;
  header: RegExp;
  /** The name to link it by, if a program that includes that header must. */
  link?: string;
  /** How build files name it, if not by `link`. */
  named?: string;
  /** The packages whose headers its own include. */
  alongWith?: string[];
}

const LIBRARIES: Library[] = [
  { packageName: "libcurand-dev", header: /^curand\.h$/, link: "curand" },
  { packageName: "libcurand-dev", header: /^curand_\w+\.h$/ },
  { packageName: "libcublas-dev", header: /^cublasLt\.h$/, link: "cublasLt" },
  { packageName: "libcublas-dev", header: /^cublas\w*\.h$/, link: "cublas" },
  { packageName: "libcufft-dev", header: /^cufft\w*\.h$/, link: "cufft", named: "cufftw?" },
  { packageName: "libcusparse-dev", header: /^cusparse(_v2)?\.h$/, link: "cusparse" },
  {
    packageName: "libcusolver-dev",
    header: /^cusolver\w*\.h$/,
    link: "cusolver",
    alongWith: ["libcublas-dev", "libcusparse-dev"],
  },
  { packageName: "libnpp-dev", header: /^npp\w*\.h$/, named: "npp[a-z]+" },
  { packageName: "libnvjpeg-dev", header: /^nvjpeg\.h$/, link: "nvjpeg" },
  { packageName: "libnvjitlink-dev", header: /^nvJitLink\.h$/, link: "nvJitLink" },
  { packageName: "cuda-nvrtc-dev", header: /^nvrtc\.h$/, link: "nvrtc" },
  { packageName: "libcufile-dev", header: /^cufile\.h$/, link: "cufile" },
  { packageName: "cuda-cupti-dev", header: /^cupti\w*\.h$/, link: "cupti" },
  { packageName: "cuda-nvml-dev", header: /^nvml\.h$/, named: "nvml|nvidia-ml" },
  { packageName: "cuda-nvtx-dev", header: /^(nvtx3(\/|$)|nvToolsExt\w*\.h$)/, named: "nvtx3|nvToolsExt" },
  { packageName: "cuda-profiler-api", header: /^cuda_profiler_api\.h$/ },
];

/** These are the libraries that conda-forge also has as archives, each in a package of its own. */
const HAS_STATIC = /^(lib.*|cuda-(nvrtc|cupti))-dev$/;

/** For `git grep -i -E`: every line that `packagesUsedIn` could make something of, and some others. */
export const MAY_USE_LIBRARY =
  "cu(blas|rand|fft|sparse|solver|file|pti|da_profiler)|npp|nv(jpeg|jitlink|rtc|ml|idia-ml|tx3|toolsext)";

function includedIn(text: string): string[] {
  return text.match(/(?<=^[ \t]*#[ \t]*include[ \t]*[<"])[^>"\n]+/gm) ?? [];
}

function libraryOf(header: string): Library[] {
  return LIBRARIES.filter((library) => library.header.test(header)).slice(0, 1);
}

function includedLibraries(files: Files): Library[] {
  const headers = Object.values(files).flatMap(includedIn);
  return headers.filter((header) => !(header in files)).flatMap(libraryOf);
}

function packagesOf(libraries: Library[]): string[] {
  return [
    ...new Set(libraries.flatMap(({ packageName, alongWith = [] }) => [packageName, ...alongWith])),
  ].sort();
}

/** `-lcurand` for a reproducer that includes `curand.h`. */
export function librariesToLink(files: Files): string[] {
  return [...new Set(includedLibraries(files).flatMap(({ link }) => (link ? [`-l${link}`] : [])))];
}

export function includesDriver(files: Files): boolean {
  return Object.values(files).flatMap(includedIn).includes("cuda.h") && !("cuda.h" in files);
}

export function packagesIncludedBy(files: Files): string[] {
  return packagesOf(includedLibraries(files));
}

/**
 * The packages that these lines of sources and build files use. Many projects offer a static build as an option,
 * so an archive is taken only if `wantsStatic`, or if the library is linked in no other way.
 */
export function packagesUsedIn(lines: string, wantsStatic: boolean): string[] {
  const linked = (suffix: string) =>
    LIBRARIES.filter(
      ({ link, named = link }) =>
        named &&
        new RegExp(`(CUDA::|\\bCUDA_|(?<![\\w-])-l ?)(${named})${suffix}(_LIBRAR(Y|IES))?\\b`, "i").test(
          lines,
        ),
    );
  const [shared, archives] = [linked(""), linked("_static")];
  const statics = packagesOf(wantsStatic ? archives : archives.filter((library) => !shared.includes(library)))
    .filter((name) => HAS_STATIC.test(name))
    .map((name) => name.replace(/-dev$/, "-static"));
  return [...packagesOf([...includedIn(lines).flatMap(libraryOf), ...shared, ...archives]), ...statics];
}

/**
 * Those of these packages that the toolkit lacks, as conda specs. `apart` are those whose library the user names as
 * a package, and which thus belong to a toolkit of their own. `own` are as this toolkit had them.
 */
export function specsLacking(
  { headers, version }: Pick<Toolkit, "headers" | "version">,
  wanted: string[],
  packages: Record<string, string>,
): { own: string[]; apart: string[] } {
  const stem = (name: string) => name.replace(/-(dev|static)$/, "");
  const held = headers.flatMap(libraryOf).map(({ packageName }) => stem(packageName));
  const lacking = [...new Set(wanted)].filter((name) => !held.includes(stem(name))).sort();
  const isNamed = (name: string) =>
    [name, stem(name), `${stem(name)}-dev`].some((one) => `conda:${one}` in packages);
  if (lacking.some(isNamed)) return { own: [], apart: lacking };
  return { own: lacking.length > 0 ? [...lacking, `cuda-version=${minorOf(version)}`] : [], apart: [] };
}
