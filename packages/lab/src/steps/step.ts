import type { Files, Selection, Stage } from "@cubisect/model";
import type { Executed } from "@cubisect/runner";
import type { Overlay } from "../git/overlay.ts";
import type { WorkTree } from "../git/work-tree.ts";

/** One command in the sandbox. Its cache key is derived from these fields, so no input can be left out. */
export interface Step {
  /** Only a fetch has a network. Only a run has a GPU, and it is never cached. */
  kind: "fetch" | "build" | "run";
  command: string[];
  /** Default: /tmp. */
  cwd?: string;
  /** The host's PATH is added after the one given here, unless an image is the root. */
  env: Record<string, string>;
  /** The file, among its inputs, that is its standard input. */
  stdin?: string;
  /** By the path where each is mounted. Besides these, a step sees only the host's system folders. */
  inputs: Record<string, Input>;
  /** The folder that it writes its result to. This starts empty, or as a copy of the input at that path. */
  output?: string;
  /** What it uses of the host's system folders. */
  host?: HostUse;
  /** A fetch that names exact content is kept for good. Any other expires. */
  exact?: boolean;
  /** A fetch that runs the user's `--setup`, whose failure is the candidate's. Any other is an install. */
  isSetup?: boolean;
  /** A timed step takes every core, so that other steps cannot skew it, and is never cached. */
  timed?: boolean;
  /** The files that a run writes, in its folder or where it starts, are read if they match this glob. */
  collects?: string;
  /** How many cores it keeps busy. Default: one. */
  cores?: number;
  /** A fresh step is carried out even if its like is cached, and is not kept. */
  fresh?: boolean;
  /** A run that subscribes to the CUDA driver itself cannot have the probe too. */
  withoutProbe?: boolean;
  /** In place of the job's limit for one run. */
  timeout?: number;
  /** Starts the cache entry's name, so that a lab can list its builds without describing each one. */
  label?: string;
}

export interface HostUse {
  /** `compiler`: the C++ compiler and linker. `all`: any program, header or library. */
  tools: "compiler" | "all";
  /** The user's flags or command, in which more of the host's files may be named. */
  words: string[];
}

export interface Commit {
  repo: string;
  hash: string;
  patch?: Selection["patch"];
  overlay?: Overlay;
}

/** A checkout that a project has been built in, to be shown as it is. The stamp stands for the build in a key. */
export interface BuiltTree {
  tree: WorkTree;
  stamp: string;
}

export interface FileSet {
  files: Files;
  /** In Base64. */
  binaryFiles?: Files;
}

export type Input =
  /** `commit` is set for an output that began as a checkout, and so has its placeholders. */
  (
    | { kind: "output"; id: string; commit?: Commit }
    | ({ kind: "files" } & FileSet)
    | { kind: "commit"; commit: Commit; built?: BuiltTree }
    /** A throwaway `.git` folder for a checkout of the commit. */
    | { kind: "git-folder"; commit: Commit; built?: BuiltTree }
    /** A file or folder of this machine. The stamp stands for its content in the key. */
    | { kind: "host"; path: string; stamp: string }
    /**
     * A writable folder that is kept between steps and jobs, and that several steps may use at once: the cache of a
     * compiler or a JIT. It holds code, so it belongs to one owner. `name` says what else it must not be shared across.
     */
    | { kind: "state"; owner: string; name: string; writable: true }
    /** An installer, or an index that it reads. It is looked for only if the fetch is not in the cache. */
    | { kind: "tool"; locate(): Promise<string | Input> }
  ) & {
    /** Mounts only this path within it. */
    part?: string;
    /** What the step writes there is thrown away. Only state, a built tree and the host's folders keep it. */
    writable?: boolean;
    /** A run does without it. */
    notInRuns?: boolean;
    /** It only hides something of this machine, and so is no part of a key. */
    isCover?: boolean;
  };

/** A step, and how to read its result. What `read` gives is cached with the output, and must be JSON. */
export interface Recipe<T> {
  step: Step;
  /** What a fetch brings, for messages: "Toolkit 12.4.131". */
  title?: string;
  /** `folder` is the step's output. */
  read(executed: Executed, folder: string): T | Promise<T>;
  /** For a step that lists the host's files which it read: that list, unless it is incomplete. */
  hostFiles?(value: T): string[] | undefined;
}

export interface Output<T> {
  value: T;
  /** The step's output folder, for later steps. */
  input: Extract<Input, { kind: "output" }>;
}

/** What `Executor.assemble` gives the code that fills a folder. */
export interface Assembly {
  /** It starts empty. */
  folder: string;
  /** Where an input lies on the host, to be read only. */
  folderOf(input: Input): Promise<string>;
  signal: AbortSignal;
  /** The job's limit for one install. */
  timeoutMs: number;
}

/** What sources and languages hand their steps to. */
export interface Executor {
  /** Carries out a fetch or a build, unless its result is cached. A fetch that fails throws `StepFailed`. */
  make<T>(recipe: Recipe<T>): Promise<Output<T>>;

  /** Carries out a step, and caches nothing. */
  execute(step: Step): Promise<Executed>;

  /**
   * Has cubisect's own code fill a folder on the host, where it can use the worker's credentials and make hard links.
   * The result is cached for good under `content`, which must name all that it depends on.
   */
  assemble<T>(content: string[], fill: (assembly: Assembly) => Promise<T>): Promise<Output<T>>;

  /** Reads something from an input's files. The answer is cached under the input's key and `question`. */
  inspect<T>(input: Input, question: string, read: (folder: string) => T | Promise<T>): Promise<T>;
}

export function stageOf({ kind, isSetup }: Step): Stage {
  if (kind !== "fetch") return kind;
  return isSetup ? "setup" : "install";
}

export function partOf<Kind extends Input>(input: Kind, path: string): Kind {
  return { ...input, part: input.part ? `${input.part}/${path}` : path };
}

/** The inputs, left out of the key. The step must name what it takes from them in some other way, such as by a hash. */
export function unkeyed(inputs: Step["inputs"]): Step["inputs"] {
  const asTool = (input: Input): Input => ({
    kind: "tool",
    locate: async () => input,
    writable: input.writable,
  });
  return Object.fromEntries(Object.entries(inputs).map(([path, input]) => [path, asTool(input)]));
}
