import type { Lookups } from "../../cache/lookups.ts";
import type { Layer } from "../../layer.ts";
import type { Executor, Input } from "../../steps/step.ts";
import { installPrefix } from "../conda/prefix.ts";
import { CUDA_TARGET } from "../conda/target.ts";
import { installedToolkit, isToolkitFolder, type Layout, layoutOf } from "./installed.ts";

export const TOOLKIT_PACKAGE = "cuda-nvcc-impl";

export interface Toolkit extends Layout {
  version: string;
  input: Input;
  /** Its root in the sandbox. */
  path: string;
}

/** `toolkit` is a version on conda-forge, or the folder of an installed one. */
export async function installToolkit(
  toolkit: string,
  executor: Executor,
  lookups: Lookups,
): Promise<Toolkit> {
  if (isToolkitFolder(toolkit)) {
    // Links within it may be absolute, so it keeps its path.
    const { root: path, stamp, ...installed } = await installedToolkit(toolkit, lookups);
    return { ...installed, path, input: { kind: "host", path, stamp } };
  }
  const specs = [`${TOOLKIT_PACKAGE}==${toolkit}`];
  const wanted = { title: `Toolkit ${toolkit}`, name: "toolkit", specs, exact: true };
  const look = (prefix: string) => layoutOf(prefix, "bin", `${CUDA_TARGET}/include`, `${CUDA_TARGET}/lib`);
  const { path, input, facts } = await installPrefix(wanted, look, executor, lookups.home);
  return { ...facts, version: toolkit, path, input };
}

export function toolkitLayer({ version, input, path, bin, include, lib }: Toolkit): Partial<Layer> {
  return {
    inputs: { [path]: input },
    programs: [`${path}/${bin}`],
    libraries: [`${path}/${lib}`],
    env: { CUDA_HOME: path, CUDA_PATH: path, CUDA_INC_PATH: `${path}/${include}` },
    versions: { toolkit: version },
  };
}
