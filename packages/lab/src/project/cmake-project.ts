// What a project's CMake files say before they are configured.
import { basename, dirname, join } from "node:path";
import { least } from "d3-array";
import type { BuildSite } from "./builder.ts";
import { readInTree, type Target } from "./cmake-targets.ts";

export const CMAKE_FILE = /(^|\/)CMakeLists\.txt$|\.cmake$/;
/** Where a project declares its own options, as opposed to those of the libraries that it bundles. */
const DECLARES_OPTIONS = /^(tests?\/)?CMakeLists\.txt$|^(cmake\/)?[^/]+\.cmake$/i;
const TEST_OPTION =
  /\b(?:cmake_dependent_)?option\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_?(?:UNIT_?)?TEST(?:S|ING)?|[A-Z\d]+_(?:UNIT_?)?TEST(?:S|ING)?)\s/gi;
const DOWNLOADS =
  /^[^#\n]*(FetchContent_(MakeAvailable|Populate)|CPM\w+Package|rapids_cpm_|file\s*\(\s*DOWNLOAD)/im;
const NOT_THE_PROJECT = /(^|\/)(examples?|samples?|docs?|third.?party|external|vendor|deps)\//i;

/** The folder to configure: the top of the tree, or else the project nearest to it, as `cpp/` is in many repositories. */
export async function sourceFolder({ folder, tracked }: BuildSite): Promise<string | undefined> {
  if (tracked.has("CMakeLists.txt")) return ".";
  const projects: { path: string; rank: number }[] = [];
  for (const path of tracked.keys()) {
    if (basename(path) !== "CMakeLists.txt" || NOT_THE_PROJECT.test(path)) continue;
    const text = await readInTree(folder, path);
    const hasTests = /enable_testing|include\s*\(\s*CTest/i.test(text);
    if (/^\s*project\s*\(/im.test(text))
      projects.push({ path, rank: 2 * path.split("/").length - Number(hasTests) });
  }
  const nearest = least(projects, ({ rank }) => rank);
  return nearest && dirname(nearest.path);
}

/** Turns on the project's own switch for its tests. */
export async function testOptions({ folder, tracked }: BuildSite, source: string): Promise<string[]> {
  const prefix = source === "." ? "" : `${source}/`;
  const files = [...tracked.keys()].filter(
    (path) => path.startsWith(prefix) && DECLARES_OPTIONS.test(path.slice(prefix.length)),
  );
  const texts = await Promise.all(files.map((path) => readInTree(folder, path)));
  const options = [...texts.join("\n").matchAll(TEST_OPTION)];
  const isOpposite = (name: string) => /(^|_)(NO|SKIP|DISABLE|WITHOUT|CUDA|GPU)_/i.test(name);
  return [...new Set(options.flatMap(([, name]) => (name && !isOpposite(name) ? `-D${name}=ON` : [])))];
}

export async function downloads({ folder, tracked }: BuildSite): Promise<boolean> {
  for (const path of tracked.keys()) {
    if (CMAKE_FILE.test(path) && DOWNLOADS.test(await readInTree(folder, path))) return true;
  }
  return false;
}

/** The custom targets that a plain build makes beside these programs, such as one that copies their data. */
export async function madeBeside(site: BuildSite, programs: Target[], targets: Target[]): Promise<Target[]> {
  const folders = [...new Set(programs.map(({ folder }) => folder))];
  const texts = await Promise.all(folders.map((one) => readInTree(site.folder, join(one, "CMakeLists.txt"))));
  const names = texts.join("\n").match(/(?<=\badd_custom_target\s*\(\s*)\S+(?=\s+ALL\b)/gi);
  return targets.filter(({ name }) => names?.includes(name));
}
