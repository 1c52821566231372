// Finds out how a CMake project is configured, and which of its targets one test needs.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { sort } from "d3-array";
import glob from "fast-glob";
import { join as shellLine } from "shlex";
import { digestOf } from "../digest.ts";
import { type BuildResult, type BuildSite, type CtestMemory, NoSuchTest } from "./builder.ts";
import { escaped, QUERY, readInTree, readTargets, type Target, targetsNamedIn } from "./cmake-targets.ts";
import { nearestNames } from "./nearest.ts";

const CMAKE_FILE = /(^|\/)CMakeLists\.txt$|\.cmake$/;
const TEST_OPTION =
  /\boption\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_?(?:UNIT_?)?TEST(?:S|ING)?|[A-Z\d]+_(?:UNIT_?)?TEST(?:S|ING)?)\s/gi;
const DOWNLOADS =
  /^[^#\n]*(FetchContent_(MakeAvailable|Populate)|CPM\w+Package|rapids_cpm_|file\s*\(\s*DOWNLOAD)/im;
/** GoogleTest, Catch2 and doctest list their tests only once they are built. Until then CTest has this in their place. */
const PLACEHOLDER = /_NOT_BUILT\b.*/;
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

/** Configures the project if its CMake files or its list of files have changed, and builds what the test needs. */
export async function buildForCtest(
  request: CtestRequest,
  site: BuildSite,
  memory: CtestMemory,
): Promise<BuildResult> {
  const { tracked } = site;
  if (!tracked.has("CMakeLists.txt")) throw new NoSuchTest([]);
  const folder = [...tracked.keys()].some((path) => /^build(\/|$)/.test(path)) ? "build-cubisect" : "build";
  const build = (targets: string[]) => [
    "cmake",
    "--build",
    folder,
    ...(targets.length > 0 ? ["--target", ...targets] : []),
  ];
  const configure = ["cmake", "-B", folder, ...(await testOptions(site)), ...request.flags];

  const configuration = digestOf(
    [...tracked].map(([path, id]) => (CMAKE_FILE.test(path) ? [path, id] : path)),
  );
  let targets = memory.last?.configuration === configuration ? memory.last.targets : undefined;
  if (!targets) {
    memory.last = undefined;
    const query = join(folder, QUERY);
    await site.execute(
      ["bash", "-c", `mkdir -p ${dirname(query)} && : > ${query} && exec "$@"`, "bash", ...configure],
      {
        download: await downloads(site),
        env: request.hasNinja ? { CMAKE_GENERATOR: "Ninja" } : {},
      },
    );
    targets = await targetsFor(request.test, site, folder, memory, (some) => site.execute(build(some)));
    memory.last = { configuration, targets };
  }
  await site.execute(build(targets));
  const commands = [
    configure,
    build(targets),
    ["ctest", "--test-dir", folder, "-R", ctestPattern(request.test)],
  ];
  return {
    env: { CUBISECT_BUILD: folder },
    notes: [`The commands for --test were: ${commands.map(shellLine).join(" && ")}`],
  };
}

/** After the user's own `--build`: finds the folder that it configured, and the test in there. */
export async function findCtest(test: string, site: BuildSite): Promise<BuildResult> {
  const found = await glob("**/CTestTestfile.cmake", {
    cwd: site.folder,
    deep: 4,
    dot: true,
    followSymbolicLinks: false,
  });
  const [file] = sort(found, (path) => path.split("/").length, String);
  const names = file ? await testNames(site, dirname(file)) : [];
  if (!file || !names.includes(test)) throw new NoSuchTest(nearestNames(test, names));
  return { env: { CUBISECT_BUILD: dirname(file) } };
}

/** Turns on the project's own switch for its tests. */
async function testOptions({ folder }: BuildSite): Promise<string[]> {
  const options = [...(await readInTree(folder, "CMakeLists.txt")).matchAll(TEST_OPTION)];
  const isOpposite = (name: string) => /(^|_)(NO|SKIP|DISABLE|WITHOUT|CUDA|GPU)_/i.test(name);
  return [...new Set(options.flatMap(([, name]) => (name && !isOpposite(name) ? `-D${name}=ON` : [])))];
}

async function downloads({ folder, tracked }: BuildSite): Promise<boolean> {
  for (const path of tracked.keys()) {
    if (CMAKE_FILE.test(path) && DOWNLOADS.test(await readInTree(folder, path))) return true;
  }
  return false;
}

async function ctest(site: BuildSite, folder: string, words: string[]): Promise<string> {
  const { stdout, stderr } = await site.execute([
    "bash",
    "-c",
    'cd "$0" && exec ctest -N "$@"',
    folder,
    ...words,
  ]);
  return `${stdout}\n${stderr}`;
}

async function testNames(site: BuildSite, folder: string): Promise<string[]> {
  if (!existsSync(join(site.folder, folder, "CTestTestfile.cmake"))) return [];
  return (await ctest(site, folder, [])).match(/(?<=^ *Test +#\d+: ).*?(?=( \(Disabled\))?$)/gm) ?? [];
}

/** The targets to build for a test. None means all of them. */
async function targetsFor(
  test: string,
  site: BuildSite,
  folder: string,
  memory: CtestMemory,
  build: (targets: string[]) => Promise<unknown>,
): Promise<string[]> {
  const targets = await readTargets(site.folder, folder);
  let names = await testNames(site, folder);
  if (!names.includes(test)) {
    const unbuilt = names
      .filter((name) => PLACEHOLDER.test(name))
      .map((name) => name.replace(PLACEHOLDER, ""));
    const guesses = await likelyHolders(
      test,
      site,
      targets.filter(({ name }) => unbuilt.includes(name) || memory.listed?.includes(name)),
    );
    memory.listed = [...(memory.listed ?? []), ...guesses];
    if (guesses.length > 0) names = await build(guesses).then(() => testNames(site, folder));
  }
  if (!names.includes(test))
    throw new NoSuchTest(
      nearestNames(
        test,
        names.filter((name) => !PLACEHOLDER.test(name)),
      ),
    );

  // This describes the tests that set up its fixtures too, with their arguments and variables.
  const described = await ctest(site, folder, ["-V", "-R", ctestPattern(test)]);
  const linesOf = (pattern: RegExp) => described.match(pattern)?.join("\n") ?? "";
  const programs = linesOf(/(?<=^Could not find executable |: Test command: )\S+/gm).split("\n");
  // A script may start any of the project's programs without CMake knowing.
  if (programs.some((program) => targetsNamedIn(program, targets).length === 0)) return [];
  const named = targetsNamedIn([...programs, linesOf(/^\d+: .*/gm)].join("\n"), targets);
  const inDefines = targetsNamedIn(named.flatMap(({ defines }) => defines).join("\n"), targets);
  // Nothing links to a plugin, so nothing says who loads it.
  const plugins = targets.filter(({ type }) => type === "MODULE_LIBRARY");
  return [...new Set([...named, ...inDefines, ...plugins].map(({ name }) => name))].sort();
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
