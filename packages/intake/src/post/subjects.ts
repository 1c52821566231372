import type { Language, Setup } from "@cubisect/model";
import type { Subjects } from "./claims.ts";

export interface Context {
  language?: Language;
  /** The reproducer's modules or packages. */
  imports: string[];
  usesCccl: boolean;
  setup: Setup;
  /** The package whose tracker the post is in. */
  home?: string;
}

const NOT_BISECTED =
  /^(gcc|g\+\+|clang|llvm|msvc|studio|cmake|ubuntu|debian|centos|rhel|rocky|fedora|windows|wsl2?|macos|linux|glibc|drivers?|cudnn|nccl|rocm|jetpack|capability|cc|sm|section|ptx|isa|nvhpc|sdk|pgi|nvfortran|nvc\+\+|gfortran)$/;
const GPU_MODULES = ["triton", "cupy", "numba", "jax", "warp", "torch"];
const DISTRIBUTIONS: Record<string, string> = { pytorch: "torch", cupyx: "cupy", warp: "warp-lang" };
const JULIA_LIBRARY =
  /^(Base|Core|Test|Random|LinearAlgebra|SparseArrays|Statistics|Printf|Pkg|BenchmarkTools)$/;

/** The index's name for a module. CuPy has one for each major CUDA version, and its plain name has no wheels. */
export function distributionOf(module: string, { packages, toolkit }: Setup): string {
  const name = DISTRIBUTIONS[module] ?? module.replaceAll("_", "-");
  if (name !== "cupy") return `pypi:${name}`;
  const installed = Object.keys(packages).find((id) => id.startsWith("pypi:cupy-"));
  return installed ?? `pypi:cupy-cuda${toolkit ? Number.parseInt(toolkit, 10) : 12}x`;
}

/** The packages that a post is most likely about, likeliest first. */
export function packagesOf({ language, imports, usesCccl, setup, home }: Context): string[] {
  const modules = GPU_MODULES.filter((module) => imports.includes(module) || imports.includes(`${module}x`));
  const julia = imports
    .filter((name) => !JULIA_LIBRARY.test(name))
    .sort((a, b) => Number(b === "CUDA") - Number(a === "CUDA"));
  return [
    ...(home ? [home] : []),
    ...(language === "python" ? modules.map((module) => distributionOf(module, setup)) : []),
    ...(language === "julia" ? julia.map((name) => `julia:${name}`) : []),
    ...(usesCccl ? ["conda:cccl"] : []),
  ];
}

export function subjectsOf(context: Context): Subjects {
  const { language, imports, setup } = context;
  const packages = packagesOf(context);
  const major = (version: string) => Number.parseInt(version, 10);
  const isToolkit = (version: string) =>
    major(version) >= (language === "julia" ? 9 : 7) && major(version) < 20;
  const imported = new Set(imports);

  return {
    named(word, version) {
      const name = word.toLowerCase();
      if (NOT_BISECTED.test(name)) return null;
      if (/^\w+\.jl$/.test(word)) return `julia:${word.slice(0, -3).replace(/^cuda$/i, "CUDA")}`;
      // CUDA.jl's versions are far below the toolkit's.
      if (name === "cuda") return isToolkit(version) ? "toolkit" : language === "julia" ? "julia:CUDA" : null;
      if (/^(nvcc|ctk|toolkit|ptxas|runtime)$/.test(name)) return isToolkit(version) ? "toolkit" : null;
      if (/^(cccl|thrust|cub|libcu\+\+|libcudacxx)$/.test(name))
        return isToolkit(version) ? "toolkit" : "conda:cccl";
      if (name === "julia" || name === "python") return `conda:${name}`;
      if (language === "julia")
        return imported.has(word) || /^(GPU|Kernel)[A-Z]\w+/.test(word) || setup.packages[`julia:${word}`]
          ? `julia:${word}`
          : undefined;
      if (/^cupy-cuda\w+$/.test(name)) return `pypi:${name}`;
      const known =
        [...GPU_MODULES, "pytorch", "numpy"].includes(name) ||
        imported.has(name) ||
        setup.packages[`pypi:${name}`];
      return known ? distributionOf(name, setup) : undefined;
    },

    implied(version) {
      const installed = (id: string) => setup.packages[id];
      const isApart = (gap: number, other?: string) =>
        other && Math.abs(major(other) - major(version)) === gap;
      const [near] = [0, 1].flatMap((gap) => packages.filter((id) => isApart(gap, installed(id))));
      if (near) return near;
      if (language === "julia" && /^1\.\d/.test(version)) return "conda:julia";
      if (language !== "python" && isToolkit(version)) return "toolkit";
      return packages.find((id) => !installed(id));
    },
  };
}
