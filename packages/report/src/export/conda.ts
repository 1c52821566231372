// The lines that bring a side's toolkit and its conda packages.
import { parsePackage } from "@cubisect/model";
import { quote } from "shlex";
import { mentions, packagesOf, type Subject } from "./subject.ts";
import { prepend, wrapped } from "./words.ts";

export const CONDA_FUNCTION = `target=targets/$(uname -m | sed s/aarch64/sbsa/)-linux

# Installs packages from conda-forge into a folder, unless an earlier run has.
from_conda() {
  local prefix=$1; shift
  [ "$(cat "$prefix/.specs" 2>/dev/null)" != "$*" ] || return 0
  rm -rf "$prefix"
  # Without this, a machine with no GPU would get the packages' builds for the CPU.
  CONDA_OVERRIDE_CUDA=\${CONDA_OVERRIDE_CUDA:-99} micromamba create --yes --skip-run-link-scripts \\
    --override-channels --channel conda-forge --prefix "$prefix" "$@"
  echo "$*" >"$prefix/.specs"
}`;

/** A toolkit that only happened to be on the job's machine is not asked for. Julia brings its own. */
export function usesToolkit(subject: Subject): boolean {
  const { request, selection, entry, environment } = subject;
  if (!selection.toolkit || entry.language === "julia") return false;
  const isFound = request.toolkit === undefined && isFolder(selection.toolkit);
  const isBuiltWith = environment.command !== undefined || selection.libraries !== undefined;
  return !isFound || isBuiltWith || mentions(subject, /\bnvcc\b|cuda/i);
}

export function isFolder(toolkit: string): boolean {
  return toolkit.includes("/");
}

export function toolkitLines(subject: Subject): string[] {
  const { selection, environment, entry } = subject;
  if (!selection.toolkit || !usesToolkit(subject)) return [];
  const { toolkit: version = selection.toolkit } = environment.versions;
  const command = environment.command?.join(" ");
  const isWhole = selection.libraries !== undefined || command?.includes("/cubisect/cuda");
  const hasStub = isWhole || command?.includes("/cubisect/driver-stub") || mentions(subject, /-l ?cuda\b/);
  const specs = [
    `cuda-nvcc-impl==${version}`,
    ...(hasStub ? ["cuda-driver-dev"] : []),
    ...(selection.libraries ?? []),
  ];
  const install = [
    "toolkit=$work/toolkit",
    wrapped(["from_conda", '"$toolkit"', ...specs.map(quote)]),
    ...(isWhole
      ? [
          "# Builds expect the layout of NVIDIA's installer.",
          'ln -sfn "$target/lib" "$toolkit/lib64"',
          'mkdir -p "$toolkit/include"',
          'ln -sfn "$toolkit/$target/include"/* "$toolkit/include"',
        ]
      : []),
  ];
  const isSdk = entry.language === "fortran";
  return [
    ...(isFolder(selection.toolkit)
      ? [`own=${quote(selection.toolkit)}`, '[ ! -d "$own" ] || : "${REPRO_TOOLKIT:=$own}"']
      : []),
    "toolkit=${REPRO_TOOLKIT-}",
    'if [ -z "$toolkit" ]; then',
    ...install.map((line) => `  ${line}`),
    "fi",
    `test -x "$toolkit/${isSdk ? "compilers/bin/nvfortran" : "bin/nvcc"}"`,
    'export CUDA_HOME="$toolkit" CUDA_PATH="$toolkit"',
    prepend("PATH", [isSdk ? "$toolkit/compilers/bin" : "$toolkit/bin"]),
    prepend("LD_LIBRARY_PATH", [isSdk ? "$toolkit/compilers/lib" : "$toolkit/$target/lib"]),
    prepend("LIBRARY_PATH", ["$toolkit/$target/lib", ...(hasStub ? ["$toolkit/$target/lib/stubs"] : [])]),
  ];
}

/** Every package is held at the version that the trial had. */
export function condaLines(subject: Subject): string[] {
  const packages = packagesOf(subject, "conda");
  if (packages.length === 0) return [];
  const builds = new Map(subject.request.package.map(parsePackage).map(({ id, build }) => [id, build]));
  const specs = packages.map(([name, version]) =>
    [`${name}=`, version, builds.get(`conda:${name}`)].filter(Boolean).join("="),
  );
  const libraries = ["$packages/lib", "$packages/$target/lib"];
  return [
    "packages=$work/packages",
    wrapped(["from_conda", '"$packages"', ...specs.map(quote)]),
    'export CONDA_PREFIX="$packages" CMAKE_PREFIX_PATH="$packages"',
    ...(packages.some(([name]) => name === "gxx") ? ['export CXX="$packages/bin/g++"'] : []),
    prepend("PATH", ["$packages/bin"]),
    prepend("LD_LIBRARY_PATH", libraries),
    prepend("LIBRARY_PATH", libraries),
  ];
}

/** The folders in which a package may keep its headers. */
export function condaHeaders(subject: Subject): string[] {
  if (packagesOf(subject, "conda").length === 0) return [];
  return ["", "/$target"].flatMap((part) => [
    `"$packages${part}/include/cccl"`,
    `"$packages${part}/include"`,
  ]);
}
