// Configures a CMake project, and builds the targets that one test needs.
import { dirname, join } from "node:path";
import { sort } from "d3-array";
import { join as shellLine } from "shlex";
import { digestOf } from "../digest.ts";
import { type BuildResult, type BuildSite, type CtestMemory, NoSuchTest } from "./builder.ts";
import { CMAKE_FILE, downloads, madeBeside, sourceFolder, testOptions } from "./cmake-project.ts";
import { escaped, QUERY, readInTree, readTargets, type Target, targetsNamedIn } from "./cmake-targets.ts";
import { folderOf, listTests, searchForTest } from "./ctest-listing.ts";

/** Where no source holds all the words of a test's name, this many programs are built to look for it. */
const MOST_GUESSES = 3;

export interface CtestRequest {
  test: string;
  /** For the configuration. */
  flags: string[];
  hasNinja: boolean;
}

export function ctestPattern(test: string): string {
  return `^${escaped(test)}$`;
}

export function ctestCommand(test: string, folder: string): string[] {
  return ["ctest", "--test-dir", folder, "-R", ctestPattern(test)];
}

/** Configures the project if its CMake files or its list of files have changed, and builds what the test needs. */
export async function buildForCtest(
  { test, flags, hasNinja }: CtestRequest,
  site: BuildSite,
  memory: CtestMemory,
): Promise<BuildResult> {
  const { tracked } = site;
  const source = await sourceFolder(site);
  if (!source) throw new NoSuchTest(test, []);
  const folder = [...tracked.keys()].some((path) => /^build(\/|$)/.test(path)) ? "build-cubisect" : "build";
  const place = source === "." ? ["-B", folder] : ["-S", source, "-B", folder];
  const configure = ["cmake", ...place, ...(await testOptions(site, source)), ...flags];

  const configuration = digestOf(
    [...tracked].map(([path, id]) => (CMAKE_FILE.test(path) ? [path, id] : path)),
  );
  if (memory.last?.configuration !== configuration) {
    memory.last = undefined;
    memory.commands = [configure, buildCommand(folder, [])];
    const query = join(folder, QUERY);
    await site.execute(
      ["bash", "-c", `mkdir -p ${dirname(query)} && : > ${query} && exec "$@"`, "bash", ...configure],
      { download: await downloads(site), env: hasNinja ? { CMAKE_GENERATOR: "Ninja" } : {} },
    );
    const all = await readTargets(site.folder, source, folder);
    const testFolder = await locate(test, site, folder, all, memory);
    memory.last = { configuration, testFolder, targets: await targetsFor(test, site, testFolder, all) };
  }
  const { targets, testFolder } = memory.last;
  const build = buildCommand(folder, targets);
  const commands = [configure, build, ctestCommand(test, testFolder)];
  memory.commands = commands;
  await site.execute(build);
  return {
    env: { CUBISECT_BUILD: testFolder },
    notes: [`The commands for --test were: ${commands.map(shellLine).join(" && ")}`],
  };
}

function buildCommand(folder: string, targets: string[]): string[] {
  return ["cmake", "--build", folder, ...(targets.length > 0 ? ["--target", ...targets] : [])];
}

/** The folder in which CTest lists the test. It may do so only once the test's program is built. */
async function locate(
  test: string,
  site: BuildSite,
  folder: string,
  targets: Target[],
  memory: CtestMemory,
): Promise<string> {
  const search = await searchForTest(test, site, folder);
  if (search.folder) return search.folder;
  const unlisted = [...search.unbuilt, ...(memory.listed ?? [])];
  const programs = targets.filter(({ name }) => unlisted.includes(name));
  const guesses = await likelyHolders(test, site, programs);
  if (guesses.length === 0) return folderOf(test, search);
  memory.listed = [...(memory.listed ?? []), ...guesses];
  await site.execute(buildCommand(folder, guesses));
  return folderOf(test, await searchForTest(test, site, folder));
}

/** The targets to build for a test. None means all of them. */
async function targetsFor(
  test: string,
  site: BuildSite,
  folder: string,
  targets: Target[],
): Promise<string[]> {
  // This describes the tests that set up its fixtures too, with their arguments and variables.
  const described = await listTests(site, folder, ["-V", "-R", ctestPattern(test)]);
  const linesOf = (pattern: RegExp) => described.match(pattern)?.join("\n") ?? "";
  const programs = linesOf(/(?<=^Could not find executable |: Test command: )\S+/gm).split("\n");
  // A script may start any of the project's programs without CMake knowing.
  if (programs.some((program) => targetsNamedIn(program, targets).length === 0)) return [];
  const named = targetsNamedIn([...programs, linesOf(/^\d+: .*/gm)].join("\n"), targets);
  const inDefines = targetsNamedIn(named.flatMap(({ defines }) => defines).join("\n"), targets);
  // Nothing links to a plugin, so nothing says who loads it.
  const plugins = targets.filter(({ type }) => type === "MODULE_LIBRARY");
  const beside = await madeBeside(site, named, targets);
  return [...new Set([...named, ...inDefines, ...plugins, ...beside].map(({ name }) => name))].sort();
}

/** Of the programs whose tests are not listed yet, those whose sources hold most words of the test's name. */
async function likelyHolders(test: string, { folder }: BuildSite, programs: Target[]): Promise<string[]> {
  const words = test.match(/[A-Za-z_]\w*/g) ?? [];
  const scored: { name: string; missing: number }[] = [];
  for (const { name, sources } of programs) {
    const texts = [name, ...(await Promise.all(sources.map((path) => readInTree(folder, path))))];
    scored.push({ name, missing: words.filter((word) => !texts.some((text) => text.includes(word))).length });
  }
  const ranked = sort(scored, ({ missing }) => missing);
  const sure = ranked.filter(({ missing }) => missing === 0);
  return (sure.length > 0 ? sure : ranked.slice(0, MOST_GUESSES)).map(({ name }) => name);
}
