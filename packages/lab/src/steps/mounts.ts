import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { required } from "@cubisect/model";
import type { Mount } from "@cubisect/runner";
import type { Cache } from "../cache/cache.ts";
import { digestOf } from "../digest.ts";
import { copyFolder, writeFiles } from "../disk.ts";
import type { Repositories } from "../git/repositories.ts";
import type { AbsentFile, WorkTree } from "../git/work-tree.ts";
import { INSIDE } from "../layer.ts";
import type { Scope } from "../scope.ts";
import { NotHeld } from "./failure.ts";
import { entryOfState } from "./key.ts";
import type { BuiltTree, Commit, FileSet, Input, Step } from "./step.ts";

/** Where a `.git` folder in the sandbox finds the mirror's objects. */
const OBJECTS = "/cubisect/objects";

/** Where the folders for inputs come from. */
export interface FolderSources {
  cache: Cache;
  repositories: Repositories;
  /** A read-only folder with these files, which lasts as long as the job. */
  folderWith(files: FileSet): Promise<string>;
  /** The cache's entry for a `state` input, which lasts as long as the job. */
  stateFolder(name: string): Promise<string>;
  /** Whether the sandbox shows a path of the host anyway. */
  sees(path: string): boolean;
  hasSandbox: boolean;
}

export interface Mounted {
  mounts: Mount[];
  /** The placeholders among them, each with why the real file is not there. A step that opens one is no evidence. */
  absent: Map<string, string>;
}

interface MadeOutput {
  folder?: string;
  title?: string;
}

/** Turns the inputs of one trial's steps into folders on this machine. */
export class Mounts {
  readonly #outputs = new Map<string, MadeOutput>();
  readonly #trees = new Map<string, WorkTree>();

  constructor(
    private readonly from: FolderSources,
    private readonly scope: Scope,
  ) {}

  addOutput(id: string, output: MadeOutput): void {
    this.#outputs.set(id, output);
  }

  /** The mounts of a step whose output goes to the empty folder `output`, outer before inner. */
  async for(step: Step, output: string): Promise<Mounted> {
    const mounts: Mount[] = step.output ? [{ from: output, to: step.output, writable: true }] : [];
    const absent = new Map<string, string>();
    for (const [to, input] of Object.entries(step.inputs)) {
      if (input.notInRuns && step.kind === "run") continue;
      for (const { path, why } of await this.#placeholdersIn(input)) absent.set(join(to, path), why);
      if (to === step.output) await this.#copy(input, output);
      else mounts.push(...(await this.#mount(input, to, INSIDE.image in step.inputs)));
    }
    for (const tree of this.#trees.values()) {
      if (mounts.some(({ from, writable }) => writable && from === tree.files)) tree.markDirty();
    }
    return { mounts: mounts.sort((a, b) => a.to.length - b.to.length), absent };
  }

  /** Where an input lies, to be read only. */
  async folderOf(input: Input): Promise<string> {
    return join(await this.#rootOf(input), input.part ?? ".");
  }

  async #placeholdersIn(input: Input): Promise<AbsentFile[]> {
    if ((input.kind !== "commit" && input.kind !== "output") || !input.commit) return [];
    const [tree, folder] = [
      await this.#treeOf({ ...input, commit: input.commit }),
      await this.folderOf(input),
    ];
    // A set-up may have downloaded the real file.
    const sizeIn = (root: string, path: string) =>
      statSync(join(root, path), { throwIfNoEntry: false })?.size;
    return tree.absent.filter(({ path }) => sizeIn(folder, path) === sizeIn(tree.files, path));
  }

  async #mount(input: Input, to: string, isInImage: boolean): Promise<Mount[]> {
    const { kind, writable } = input;
    if (
      kind === "host" &&
      !isInImage &&
      !input.part &&
      input.path === to &&
      this.from.sees(to) &&
      existsSync(to)
    )
      return [];
    if (writable && (kind === "files" || kind === "output")) {
      return [{ from: await this.#copy(input, this.#scratch()), to, writable }];
    }
    const mount = { from: await this.folderOf(input), to, writable };
    if (kind !== "git-folder") return [mount];
    return [mount, { from: (await this.#treeOf(input)).mirror.objects, to: OBJECTS }];
  }

  async #rootOf(input: Input): Promise<string> {
    switch (input.kind) {
      case "output": {
        const { folder, title } = required(this.#outputs.get(input.id), "An earlier step's output");
        if (folder) return folder;
        throw new NotHeld(title && `${title}, or this build`);
      }
      case "files":
        return this.from.folderWith(input);
      case "commit":
        return (await this.#treeOf(input)).files;
      case "git-folder": {
        const { gitFolder, mirror } = await this.#treeOf(input);
        return gitFolder.at(input.commit.hash, this.from.hasSandbox ? OBJECTS : mirror.objects);
      }
      case "host":
        if (existsSync(input.path)) return input.path;
        throw new NotHeld(`a build that was made with ${input.path}`);
      case "state":
        return this.from.stateFolder(entryOfState(input));
      case "tool": {
        const found = await input.locate();
        return typeof found === "string" ? found : this.folderOf(found);
      }
    }
  }

  async #copy(input: Input, folder: string): Promise<string> {
    if (input.kind === "files") writeFiles(folder, input.files, input.binaryFiles);
    else await copyFolder(await this.folderOf(input), folder);
    return folder;
  }

  /** The trial's checkout of a commit, without what an earlier step wrote there, unless it is a built tree. */
  async #treeOf({ commit, built }: { commit: Commit; built?: BuiltTree }): Promise<WorkTree> {
    if (built) return built.tree;
    const key = digestOf(commit);
    const tree = this.#trees.get(key) ?? (await this.from.repositories.checkOut(commit, this.scope));
    this.#trees.set(key, tree);
    await tree.restore();
    return tree;
  }

  #scratch(): string {
    return this.from.cache.scratch(this.scope);
  }
}
