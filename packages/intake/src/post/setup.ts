import type { Setup } from "@cubisect/model";

type Reader = [RegExp, (...found: string[]) => Partial<Setup>];

const holds = (id: string, version: string) => ({ packages: { [id]: version } });
const pypi = (name: string, version: string) =>
  holds(`pypi:${name.toLowerCase().replaceAll("_", "-")}`, version);

/** One for each kind of line in a version dump. nvidia-smi's "CUDA Version" is the driver's limit, and no toolkit. */
const READERS: Reader[] = [
  [/Cuda compilation tools, release (\d+\.\d+)/, (toolkit) => ({ toolkit })],
  [
    /^CUDA (?:runtime|toolkit)(?: version)?:? (\d+\.\d+)|^CUDA used to build PyTorch: (\d+\.\d+)/i,
    (toolkit) => ({ toolkit }),
  ],
  [/^CUDA Runtime Version +: (\d+)0(\d)0\b/, (major, minor) => ({ toolkit: `${major}.${minor}` })],
  [/(?:Driver Version:|NVIDIA driver(?: version:)?) (\d{3}\.[\d.]*\d)/i, (driver) => ({ driver })],
  [/^\d+: (.+) \((sm_\d+)/, (gpu, arch) => ({ gpu, arch })],
  [/^\| +\d+ +((?:NVIDIA|Tesla|GeForce|Quadro) .*?) +(?:On|Off) +\|/, (gpu) => ({ gpu })],
  [/^(?:GPU models and configuration: )?GPU 0: ([^(]*[^( ])|^Device 0 Name +: (.+)/, (gpu) => ({ gpu })],
  [/^Device 0 Compute Capability +: (\d+)/, (number) => ({ arch: `sm_${number}` })],
  [/^(?:Julia Version|- Julia:) (\d+\.\d+\.\d+)/, (version) => holds("conda:julia", version)],
  [/^Python version *: (\d+\.\d+\.\d+)/i, (version) => holds("conda:python", version)],
  [/^(?:- )?(?:Py)?(torch|triton|cupy|numpy|scipy)(?: version)?[ :(]+v?(\d+\.\d[\w.+]*)\)?$/i, pypi],
  [/^(?:\[pip3?\] )?([A-Za-z][\w.-]*)==(\d[\w.+]*)$/, pypi],
  [/^(cupy-cuda\w+(?= )|[a-z][\w.-]*(?= {2})) +(\d+\.\d[\w.+]*)(?: +pypi_0 +pypi| +py\w+ .*)?$/, pypi],
  [
    /^(?:[⌃⌅→] *)?\[[0-9a-f]{8}\] (?:\+ )?(\w+) v(\d+\.\d+\.\d+)/,
    (name, version) => holds(`julia:${name}`, version),
  ],
  [
    /^- (CUDA|GPUArrays|GPUCompiler|KernelAbstractions|\w+_jll)(?:\.jl)?: (\d+\.\d+\.\d+)/,
    (name, version) => holds(`julia:${name}`, version),
  ],
  [
    /^(?!CUDA v\d\d)([A-Z]\w+)(?:\.jl)? v(\d+\.\d+\.\d+)$/,
    (name, version) => holds(name === "Julia" ? "conda:julia" : `julia:${name}`, version),
  ],
];

/** The first dump is the reporter's; later ones are from those who answer. */
export function setupOf(lines: string[]): Setup {
  const setup: Setup = { packages: {} };
  let section: string | undefined;
  for (const line of lines.map((one) => one.trim())) {
    // A Manifest.toml gives a package's name and its version on separate lines.
    section = /^\[\[(?:deps\.)?(\w+)\]\]$/.exec(line)?.[1] ?? section;
    const version = /^version = "([\d.]+)/.exec(line)?.[1];
    if (section && version) setup.packages[`julia:${section}`] ??= version;

    for (const [pattern, read] of READERS) {
      const found = pattern.exec(line);
      if (!found) continue;
      const { packages = {}, ...machine } = read(...found.slice(1).filter(Boolean));
      Object.assign(setup, { ...machine, ...setup });
      for (const [id, installed] of Object.entries(packages)) setup.packages[id] ??= installed;
    }
  }
  const { "pypi:cupy": cupy, ...others } = setup.packages;
  if (!cupy || Object.keys(others).some((id) => id.startsWith("pypi:cupy-")))
    return { ...setup, packages: others };
  const id = `pypi:cupy-cuda${Number.parseInt(setup.toolkit ?? "12", 10)}x`;
  return { ...setup, packages: { ...others, [id]: cupy } };
}
