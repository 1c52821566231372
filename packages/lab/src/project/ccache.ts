import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError, succeeded } from "@cubisect/model";
import { digestOf } from "../digest.ts";
import { entriesOf } from "../disk.ts";
import { type Layer, stack, stepIn } from "../layer.ts";
import { installPrefix } from "../sources/conda/prefix.ts";
import type { OwnedRequest } from "../spec.ts";
import { StepFailed } from "../steps/failure.ts";
import { entryOfState } from "../steps/key.ts";
import type { Executor } from "../steps/step.ts";
import { HEADER } from "./costs.ts";

const FRONT = "/cubisect/compilers";
const OBJECTS = "/cubisect/ccache-objects";
const KEY = "/cubisect/ccache-key";

/** Links each compiler's name to ccache. Makefiles look for the toolkit beside `nvcc`, so that is linked too. */
const LINK = `
"$0" --version; mkdir bin; ln -s "$(command -v "$0")" bin/ccache
for name in cc c++ gcc g++ clang clang++ nvcc "\${CC:-cc}" "\${CXX:-c++}"; do
  [[ $name == */* ]] || ! command -v "$name" >/dev/null || ln -sf "$(command -v "$0")" "bin/$name"
done
if nvcc=$(command -v nvcc); then
  for part in "\${nvcc%/*}"/../{include,lib,lib64,nvvm,targets}; do [ ! -e "$part" ] || ln -s "$part" .; done
fi`;

/** ccache may fill this share of the cache. */
const SHARE = 0.25;

export interface WantedCcache {
  /** The tools that the build uses. */
  tools: Layer;
  /** Where the sandbox finds the machine's own ccache, if it has one. */
  installed: string | undefined;
  /** All that its objects depend on unseen. ccache knows a compiler only by its program. */
  key: string[];
}

/** One job's use of ccache. */
export class Ccache {
  /** Set once it has turned out not to be available, so that no later trial waits for it. */
  #absence: Partial<Layer> | undefined;

  constructor(
    private readonly job: OwnedRequest,
    private readonly settings: { home: string; cacheBytes: number },
  ) {}

  /** Puts ccache in front of the compilers. Where it cannot be had, the layer only says so. */
  async layer({ tools, installed, key }: WantedCcache, executor: Executor): Promise<Partial<Layer>> {
    if (this.#absence) return this.#absence;
    // It takes bash to put ccache in place, and an image may have none.
    if (tools.substitutes.bash) return {};
    const fromConda = installed ? undefined : await install(executor, this.settings.home);
    if (fromConda && "reason" in fromConda) return this.#without(fromConda.reason);
    const program = installed ?? `${fromConda?.path}/bin/ccache`;
    const inputs = fromConda && { [fromConda.path]: fromConda.input };
    const step = stepIn(stack({ inputs }, tools), {
      kind: "build",
      command: ["bash", "-ec", LINK, program],
      cwd: FRONT,
      output: FRONT,
      host: { tools: "all", words: [] },
    });
    const { input: front, value: starts } = await executor.make({
      step,
      read: ({ ending }) => succeeded(ending),
    });
    if (!starts) return this.#without(`${program} does not start.`);
    const { owner } = this.job;
    const name = digestOf(["ccache", ...key]);
    return {
      inputs: { ...inputs, [FRONT]: front, [OBJECTS]: { kind: "state", owner, name, writable: true } },
      programs: [`${FRONT}/bin`],
      env: this.#variables(program),
    };
  }

  #variables(program: string): Layer["env"] {
    const { build, run } = this.job.request;
    const isCmake = /\bcmake\b/.test(build ?? run ?? "cmake");
    return {
      CCACHE_DIR: OBJECTS,
      CCACHE_TEMPDIR: "/tmp",
      CCACHE_MAXSIZE: `${Math.ceil((SHARE * this.settings.cacheBytes) / 1000)}k`,
      // This mode is quicker, but trusts the compiler's list of headers. CMake asks for a whole one. A Makefile's
      // -MMD leaves out those of the project that count as the system's, as under -isystem.
      ...(isCmake && { CCACHE_DEPEND: "1" }),
      CCACHE_NOINODECACHE: "1",
      // A checkout's files are always new, and nothing edits them during a build.
      CCACHE_SLOPPINESS: "include_file_mtime,include_file_ctime",
      ...Object.fromEntries(["C", "CXX", "CUDA"].map((one) => [`CMAKE_${one}_COMPILER_LAUNCHER`, program])),
    };
  }

  #without(reason: string): Partial<Layer> {
    this.#absence = { notes: [`The project was built without ccache, which is slower. ${reason}`] };
    return this.#absence;
  }
}

/** The cache entry in which a build with this layer keeps its objects, if it uses ccache. */
export function objectsEntryOf({ inputs }: Layer): string | undefined {
  const objects = inputs[OBJECTS];
  return objects?.kind === "state" ? entryOfState(objects) : undefined;
}

async function install(executor: Executor, home: string) {
  try {
    return await installPrefix(
      { title: "ccache", name: "ccache", specs: ["ccache"], exact: true },
      () => null,
      executor,
      home,
    );
  } catch (error) {
    if (error instanceof InputError || error instanceof StepFailed) return { reason: error.message };
    throw error;
  }
}

/**
 * ccache checks the files that a compilation read, and so misses a new header that would be read in their place. The
 * headers that could do that join its key: namesakes of another, and those that `__has_include` asks for.
 */
export function shadowingHeaders(tracked: string[], probes: string): Partial<Layer> {
  const headers = tracked.filter((path) => HEADER.test(path));
  const counts = new Map<string, number>();
  for (const path of headers) counts.set(basename(path), (counts.get(basename(path)) ?? 0) + 1);
  const system = [
    "/usr/include",
    ...entriesOf("/usr/include/c++").map(({ name }) => `/usr/include/c++/${name}`),
  ];
  const mayShadow = (name: string) =>
    counts.get(name) !== 1 ||
    probes.includes(name) ||
    system.some((folder) => existsSync(join(folder, name)));
  const files = { headers: headers.filter((path) => mayShadow(basename(path))).join("\n") };
  return { inputs: { [KEY]: { kind: "files", files } }, env: { CCACHE_EXTRAFILES: `${KEY}/headers` } };
}
