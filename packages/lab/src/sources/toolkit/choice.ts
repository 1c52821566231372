import { type Candidate, type Gpu, InputError, type Range } from "@cubisect/model";
import which from "which";
import type { Lookups } from "../../cache/lookups.ts";
import { conda } from "../conda/conda.ts";
import { compareVersions, minorOf } from "../conda/versions.ts";
import { Releases } from "../releases.ts";
import { examineNvcc, installedToolkit, isToolkitFolder } from "./installed.ts";
import { TOOLKIT_PACKAGE } from "./toolkit.ts";

/** With no `--toolkit`: one must be found, is taken only if it is on the PATH, or is of no use. */
export type ToolkitNeed = "required" | "if-installed" | undefined;

export async function toolkitReleases(lookups: Lookups): Promise<Releases> {
  const releases = await conda.releases(TOOLKIT_PACKAGE, lookups, undefined);
  const ifTooOld = "conda-forge has none older: list the folders of installed ones.";
  return new Releases("toolkit", releases, compareVersions, ifTooOld);
}

/** The versions and folders that `--toolkit` names. */
export async function pickToolkits(range: Range, lookups: Lookups, notes: string[]): Promise<Candidate[]> {
  if (range.kind === "span") {
    if ([range.old, range.new].some((end) => end && isToolkitFolder(end))) {
      throw new InputError("Folders of toolkits have no range between them. List them, old to new: A,B,C.");
    }
  } else {
    const words = [...new Set(range.kind === "pin" ? [range.value] : range.values)];
    for (const folder of words.filter(isToolkitFolder)) await installedToolkit(folder, lookups);
    if (words.every(isToolkitFolder)) return words.map((id) => ({ id }));
  }
  return (await toolkitReleases(lookups)).pick(range, notes, isToolkitFolder);
}

/** The `nvcc` on the PATH, or else the newest toolkit that the driver can run. */
export async function defaultToolkit(
  need: ToolkitNeed,
  gpu: Gpu | undefined,
  lookups: Lookups,
): Promise<string | undefined> {
  if (!need) return undefined;
  const ask = async () => {
    const nvcc = await which("nvcc", { nothrow: true });
    if (nvcc) return (await installedToolkit((await examineNvcc(nvcc)).root, lookups)).root;
    if (need === "if-installed") return undefined;
    const limit = gpu?.cuda;
    const { versions } = await toolkitReleases(lookups);
    const newest = versions.findLast((version) => !limit || compareVersions(minorOf(version), limit) <= 0);
    if (newest) return newest;
    throw new InputError(
      `The driver runs CUDA ${limit}, and conda-forge has no toolkit as old. Pass --toolkit FOLDER.`,
    );
  };
  // Offline, the builds at hand are those of the machine that filled the home, so its choice stands.
  return need === "required" ? lookups.remember("the default toolkit", ask) : ask();
}
