// Asks CTest which tests a configured tree has.
import { dirname, join } from "node:path";
import { sort } from "d3-array";
import glob from "fast-glob";
import { type BuildSite, NoSuchTest } from "./builder.ts";
import { nearestNames } from "./nearest.ts";

/** GoogleTest, Catch2 and doctest list their tests only once they are built. Until then CTest has this in their place. */
const PLACEHOLDER = /_NOT_BUILT\b.*/;

/** The log is removed, because a run that changed a file of the build would cost its tree. */
const LIST = 'cd "$0" && ctest -N "$@" && rm -rf Testing/Temporary';

export interface TestSearch {
  /** Where CTest must be started to run the test, if it was found. */
  folder?: string;
  /** The tests that were seen, and the programs whose tests are not listed yet. */
  names: string[];
  unbuilt: string[];
}

export async function listTests(site: BuildSite, folder: string, words: string[] = []): Promise<string> {
  const { stdout, stderr } = await site.execute(["bash", "-c", LIST, folder, ...words]);
  return `${stdout}\n${stderr}`;
}

/** Looks for a test at or below a folder. A project may enable testing only in a subfolder, or in several. */
export async function searchForTest(test: string, site: BuildSite, root: string): Promise<TestSearch> {
  const files = await glob(join(root, "**/CTestTestfile.cmake"), {
    cwd: site.folder,
    deep: 5,
    dot: true,
    followSymbolicLinks: false,
    ignore: ["**/{_deps,CMakeFiles}/**"],
  });
  const folders = sort(files.map(dirname), (path) => path.split("/").length, String);
  const isBelowAnother = (folder: string) =>
    folders.some((other) => other !== folder && (other === "." || folder.startsWith(`${other}/`)));
  const seen: string[] = [];
  let found: string | undefined;
  for (const folder of folders.filter((one) => !isBelowAnother(one))) {
    seen.push(
      ...((await listTests(site, folder)).match(/(?<=^ *Test +#\d+: ).*?(?=( \(Disabled\))?$)/gm) ?? []),
    );
    found = seen.includes(test) ? folder : undefined;
    if (found) break;
  }
  return {
    folder: found,
    names: seen.filter((name) => !PLACEHOLDER.test(name)),
    unbuilt: seen.filter((name) => PLACEHOLDER.test(name)).map((name) => name.replace(PLACEHOLDER, "")),
  };
}

/** Throws `NoSuchTest` unless the search found it. */
export function folderOf(test: string, { folder, names }: TestSearch): string {
  if (!folder) throw new NoSuchTest(test, nearestNames(test, names));
  return folder;
}

/** After the user's own `--build`: finds the folder that it configured, and the test in there. */
export async function findCtest(test: string, site: BuildSite): Promise<string> {
  return folderOf(test, await searchForTest(test, site, "."));
}
