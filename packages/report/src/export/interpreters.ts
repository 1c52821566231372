// The lines that bring a side's Python and Julia packages.
import { quote } from "shlex";
import { isFolder } from "./conda.ts";
import { packagesOf, type Subject } from "./subject.ts";
import { wrapped } from "./words.ts";

export function pythonLines(subject: Subject): string[] {
  const { request, selection, entry } = subject;
  const packages = packagesOf(subject, "pypi");
  const usesCheckout = selection.commit && entry.language === "python";
  const needsPytest = entry.tests?.runner === "pytest";
  if (packages.length === 0 && !usesCheckout && !needsPytest) return [];

  const seesSystem = packages.length === 0 || selection.image || packagesOf(subject, "conda").length > 0;
  const pip = ["pip", "install", "--quiet", "--no-deps", ...indexOptions(request.registry, packages)];
  const onPath = 'export PYTHONPATH="$work/checkout/src:$work/checkout"';
  return [
    `python3 -m venv${seesSystem ? " --system-site-packages" : ""} "$work/python"`,
    'export VIRTUAL_ENV="$work/python" PATH="$work/python/bin:$PATH"',
    ...(packages.length > 0 ? [wrapped([...pip, ...packages.map((pin) => quote(pin.join("==")))])] : []),
    ...(needsPytest ? ["python3 -c 'import pytest' 2>/dev/null || pip install --quiet pytest"] : []),
    ...(usesCheckout && request.build ? [onPath] : []),
    ...(usesCheckout && !request.build
      ? [
          "# A checkout that is no package is used as it lies.",
          `ls "$work/checkout" | grep -qxE 'pyproject.toml|setup.py' && ${wrapped([...pip, "--editable", '"$work/checkout"'])} ||`,
          `  ${onPath}`,
        ]
      : []),
  ];
}

function indexOptions(registry: string | undefined, packages: [string, string][]): string[] {
  if (registry?.startsWith("/"))
    return [
      "--no-index",
      ...[registry, ...packages.map(([name]) => `${registry}/${name}`)].map((folder) =>
        quote(`--find-links=${folder}`),
      ),
    ];
  if (registry) return [`--index-url=${quote(registry)}`];
  // PyPI takes no local versions, so such a build is from PyTorch's own index.
  const [variant] = packages.flatMap(([, version]) => /\+(cpu|cu\d+)$/.exec(version)?.[1] ?? []);
  return variant ? [`--extra-index-url=https://download.pytorch.org/whl/${variant}`] : [];
}

/** The values come as arguments, so that none of them is read as code. */
const JULIA_INSTALL = `
  using Pkg
  registry, checkout, pins... = ARGS
  source = isdir(registry) ? RegistrySpec(path=registry) : RegistrySpec(url=registry)
  isempty(registry) || isdir(joinpath(DEPOT_PATH[1], "registries")) || Pkg.Registry.add(source)
  isempty(pins) || Pkg.add([PackageSpec(name=String(name), version=String(version)) for (name, version) in split.(pins, "@")])
  isempty(checkout) || !isfile(joinpath(checkout, "Project.toml")) || Pkg.develop(path=checkout)`;

export function juliaLines(subject: Subject): string[] {
  const { request, selection, entry } = subject;
  const packages = packagesOf(subject, "julia");
  const usesCheckout = selection.commit && entry.language === "julia";
  if (packages.length === 0 && !usesCheckout) return [];
  const pins = packages.map(([name, version]) => quote(`${name}@${version.replace(/\+.*/, "")}`));
  const runtime = selection.toolkit && subject.environment.versions.toolkit?.match(/^\d+\.\d+/)?.[0];
  const isLocal = selection.toolkit && isFolder(selection.toolkit);
  return [
    `export JULIA_PROJECT="$work/julia"${request.registry ? ' JULIA_DEPOT_PATH="$work/depot:"' : ""}`,
    wrapped([
      `julia --startup-file=no -e '${JULIA_INSTALL}'`,
      quote(request.registry ?? ""),
      usesCheckout ? '"$work/checkout"' : "''",
      ...pins,
    ]),
    ...(runtime && packages.some(([name]) => name === "CUDA_Runtime_jll")
      ? [
          `julia --startup-file=no -e 'using CUDA; CUDA.set_runtime_version!(v"${runtime}"${isLocal ? "; local_toolkit=true" : ""})'`,
        ]
      : []),
  ];
}
