import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { entriesOf, findProgram, isWithin, pathsIn, realPath } from "./paths.ts";

export const NO_CUPTI =
  "CUPTI was not found, so faults that a program ignores go unseen and kernels are not timed. Install it " +
  "(micromamba install -c conda-forge cuda-cupti) and set CUBISECT_CUPTI to libcupti.so or its folder.";

const LIBRARY = /^libcupti\.so(\.\d+)*$/;
const WITHIN_TOOLKIT = [
  "lib64",
  "lib",
  "extras/CUPTI/lib64",
  "targets/x86_64-linux/lib",
  "targets/sbsa-linux/lib",
];

/** The newest CUPTI that a driver for this CUDA version can run. CUBISECT_CUPTI overrides the search. */
export function findCupti(cuda?: string): string | undefined {
  const { CUBISECT_CUPTI: chosen, CUDA_HOME, CUDA_PATH, CONDA_PREFIX, LD_LIBRARY_PATH } = process.env;
  if (chosen && statSync(chosen, { throwIfNoEntry: false })?.isFile()) return realPath(chosen);
  const inToolkit = (root: string) => WITHIN_TOOLKIT.map((folder) => join(root, folder));
  if (chosen) return newestIn([chosen, ...inToolkit(chosen)], cuda);

  const nvcc = findProgram("nvcc");
  const named = [CUDA_HOME, CUDA_PATH, nvcc && dirname(dirname(realPath(nvcc))), CONDA_PREFIX];
  const toolkits = [...named.flatMap((root) => root || []), ...pathsIn("/usr/local", /^cuda/)];
  const folders = [...toolkits.flatMap(inToolkit), ...entriesOf(LD_LIBRARY_PATH)];
  return newestIn(folders, cuda) ?? newestIn(loaderFolders(), cuda);
}

/** The CUPTI of an unpacked image's own toolkit, by its path in that image. */
export function findCuptiInImage(image: string, cuda: string): string | undefined {
  const root = realPath(image);
  const folders = pathsIn(join(root, "usr/local"), /^cuda/)
    .flatMap((toolkit) => WITHIN_TOOLKIT.map((folder) => join(toolkit, folder)))
    // An absolute link would be followed on the host.
    .filter((folder) => isWithin(realPath(folder), root));
  const found = newestIn(folders, cuda);
  return found && isWithin(found, root) ? found.slice(root.length) : undefined;
}

function newestIn(folders: string[], cuda: string | undefined): string | undefined {
  const newestAllowed = cuda ? Number.parseInt(cuda, 10) : Number.POSITIVE_INFINITY;
  const [best] = folders
    .flatMap((folder) => pathsIn(folder, LIBRARY))
    // The major version is read from libcupti.so.13. Its other name, libcupti.so.2025.3, is skipped.
    .map((path) => ({ path, major: Number(/\.so\.(\d\d)(\.|$)/.exec(path)?.[1]) }))
    .filter(({ path, major }) => major <= newestAllowed && existsSync(path))
    .sort((one, other) => other.major - one.major);
  return best && realPath(best.path);
}

function loaderFolders(): string[] {
  const { stdout } = spawnSync("/sbin/ldconfig", ["-p"], { encoding: "utf8" });
  return stdout?.match(/\/\S+(?=\/libcupti\.so)/g) ?? [];
}
