import { existsSync, realpathSync } from "node:fs";
import { machine } from "node:os";
import { dirname, join } from "node:path";
import type { Runner } from "@cubisect/runner";
import which from "which";
import type { Lookups } from "../cache/lookups.ts";
import { digestOf } from "../digest.ts";
import { stampOf, stampOfTree } from "../disk.ts";
import type { HostUse } from "./step.ts";

const COMPILER_PROGRAMS = ["g++", "gcc", "gfortran", "clang++", "as", "ld"];
const LIBRARY_FOLDERS = ["/usr/lib", "/usr/lib64", "/usr/local/lib", `/usr/lib/${machine()}-linux-gnu`];
/** A folder's own time changes when a package puts a file into it. */
const SYSTEM_FOLDERS = ["/usr/include", "/usr/local/include", "/opt", ...LIBRARY_FOLDERS];
/** Where SDKs and libraries are installed by hand, and so may be edited in place. */
const TOOLCHAIN_FOLDERS = ["/opt", "/usr/local", "/usr/include"];
/** A path that starts a word, or follows an option such as `-I` or `--file=`. */
const ABSOLUTE_PATH = /(?<=^|[^\w./}]|\B-[A-Za-z]{1,12})\/[^\s'",:;()]+/g;
/** How much of one folder is stamped, nearest files first. This many take about a tenth of a second. */
const MAX_STAMPED = 20_000;
const MAX_STAMPED_IN_ALL = 200_000;

/** Stamps what steps use of this machine, so that a result is not reused after that has changed. */
export class Host {
  readonly #path: string[];
  readonly #stamps = new Map<string, string>();
  #isAnotherMachine: boolean | undefined;

  constructor(
    private readonly runner: Pick<Runner, "systemPath" | "sees">,
    /** `CUBISECT_MOUNTS`. */
    private readonly mounts: string[],
    private readonly lookups: Lookups,
  ) {
    this.#path = runner.systemPath.split(":");
  }

  /** Where the sandbox finds a program of the host. */
  which(name: string): string | undefined {
    return this.#path.map((folder) => join(folder, name)).find((program) => existsSync(program));
  }

  /** Where the user's own shell finds a program, if the sandbox finds another or none. */
  hidden(name: string): string | undefined {
    const own = which.sync(name, { nothrow: true });
    const seen = this.which(name);
    return own && (!seen || realpathSync(own) !== realpathSync(seen)) ? own : undefined;
  }

  /** Offline, in a home that another machine has filled, that machine's builds are used as they are. */
  get isAnotherMachine(): boolean {
    const about = "the compiler that fills this home";
    if (this.#isAnotherMachine === undefined) {
      const own = digestOf(this.#compiler().map(stampOf));
      if (!this.lookups.offline) this.lookups.save(about, own);
      this.#isAnotherMachine = (this.lookups.recall<string>(about) ?? own) !== own;
    }
    return this.#isAnotherMachine;
  }

  /** It is taken once for a job, so that all its candidates are built alike. */
  stamp(use: HostUse): string {
    const about = digestOf(use);
    return this.#once(about, () =>
      this.isAnotherMachine ? this.#take(use) : this.lookups.save(about, this.#take(use)),
    );
  }

  /** The stamp that the machine which filled the home took. */
  savedStamp(use: HostUse): string | undefined {
    return this.lookups.recall(digestOf(use));
  }

  /** Their folders count too, since a new file there could be read in place of one of these. */
  stampFiles(files: string[]): string {
    const paths = new Set(files.flatMap((file) => [file, dirname(file)]));
    return digestOf([...paths].map((path) => this.#once(path, () => stampOf(path))));
  }

  #take({ tools, words }: HostUse): string {
    const text = words.join(" ");
    const named = [...new Set(text.match(ABSOLUTE_PATH))].filter((path) => this.runner.sees(path));
    const linked = (text.match(/(?<=\B-l ?)[\w+.-]+/g) ?? []).flatMap((name) =>
      LIBRARY_FOLDERS.flatMap((folder) => [`${folder}/lib${name}.a`, `${folder}/lib${name}.so`]),
    );
    const trees = [
      ...named,
      ...(tools === "all" ? [...this.#path, ...this.mounts, ...TOOLCHAIN_FOLDERS] : []),
    ];
    return digestOf([
      [...this.#compiler(), ...SYSTEM_FOLDERS, ...linked].map(stampOf),
      trees.map((tree) => stampOfTree(tree, Math.min(MAX_STAMPED, MAX_STAMPED_IN_ALL / trees.length))),
    ]);
  }

  #compiler(): string[] {
    return COMPILER_PROGRAMS.flatMap((name) => this.which(name) ?? []);
  }

  #once(key: string, take: () => string): string {
    const stamp = this.#stamps.get(key) ?? take();
    this.#stamps.set(key, stamp);
    return stamp;
  }
}
