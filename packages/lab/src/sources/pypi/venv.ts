import glob from "fast-glob";
import { readLeftFile } from "../../disk.ts";
import { type Layer, stepIn, toolsOf } from "../../layer.ts";
import { installFailure } from "../../steps/failure.ts";
import type { Executor } from "../../steps/step.ts";
import { normalName } from "./index-page.ts";
import { INSTALL_SCRIPT, Installed, type InstallPlan } from "./install-script.ts";
import { UV, type Uv } from "./uv.ts";

const ROOT = "/cubisect/python";
export const VENV_PYTHON = `--python=${ROOT}/venv/bin/python`;

export interface Venv {
  layer: Partial<Layer>;
  /** By their normal names. */
  packages: Map<string, Installed["packages"][number]>;
  overridden: boolean;
  /** The folders of the libraries in NVIDIA's wheels. */
  cudaLibraries: string[];
}

/** A virtual environment. It sees no checkout, so commits with the same dependencies share one. */
export async function installVenv(
  title: string,
  wanted: Omit<InstallPlan, "install">,
  below: Layer,
  uv: Uv,
  executor: Executor,
): Promise<Venv> {
  const seesConda = wanted.overConda ? "--system-site-packages" : "";
  const script = `${UV} venv --quiet --python=python3 ${seesConda} venv && python3 -IS install.py`;
  const plan: InstallPlan = { ...wanted, install: [UV, "pip", "install", VENV_PYTHON, ...uv.index] };
  const files = { "plan.json": JSON.stringify(plan), "install.py": INSTALL_SCRIPT };
  const namesOwnFiles = wanted.required.some((line) => line.includes("/cubisect/"));
  const { value, input } = await executor.make({
    title,
    step: stepIn(uv.over(namesOwnFiles ? below : toolsOf(below)), {
      kind: "fetch",
      command: ["sh", "-c", script],
      cwd: ROOT,
      inputs: { [ROOT]: { kind: "files", files } },
      output: ROOT,
    }),
    async read(executed, folder) {
      const list = await readLeftFile(folder, "installed.json", 2 ** 24);
      if (!list) throw installFailure(title, executed);
      const options = { cwd: folder, onlyDirectories: true, followSymbolicLinks: false };
      const libraries = await glob("venv/lib/*/site-packages/nvidia/*/lib", options);
      return { ...Installed.parse(JSON.parse(list.toString())), libraries: libraries.sort() };
    },
  });
  const packages = new Map(value.packages.map((one) => [normalName(one.name), one]));
  return {
    layer: {
      inputs: { [ROOT]: input },
      programs: [`${ROOT}/venv/bin`],
      env: { VIRTUAL_ENV: `${ROOT}/venv` },
      versions: Object.fromEntries([...packages].map(([name, { version }]) => [`pypi:${name}`, version])),
    },
    packages,
    overridden: value.overridden,
    cudaLibraries: value.libraries.map((folder) => `${ROOT}/${folder}`),
  };
}
