import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { MachineError } from "@cubisect/model";
import { digestOf } from "../digest.ts";
import { quickStampOf, removeFolder, safeJoin } from "../disk.ts";
import { GitFolder } from "./git-folder.ts";
import { fillLargeFiles } from "./large-files.ts";
import type { Mirror, MirrorOf } from "./mirror.ts";
import { GitError, git, records } from "./plumbing.ts";
import { type Submodule, submoduleMirror, submodulesOf } from "./submodules.ts";

const MAX_NESTING = 8;

export interface AbsentFile {
  path: string;
  why: string;
}

/** A folder that can be brought to any tree of a repository. Its index lies outside, out of a script's reach. */
export class WorkTree {
  readonly files: string;
  readonly index: string;
  readonly gitFolder: GitFolder;
  /** Its placeholders: pointers of Git LFS, and empty files where the repository's copy lacks the real ones. */
  absent: AbsentFile[] = [];
  #lacking: string[] = [];
  #at: string | undefined;
  #submodules: (Submodule & { absent: AbsentFile[] })[] = [];
  #isDirty = false;
  /** For a small tree: its stamp from before a command could write to it. */
  #cleanStamp: string | undefined;

  constructor(
    readonly mirror: Mirror,
    private readonly folder: string,
    private readonly mirrorOf: MirrorOf,
    private readonly parent?: { files: string; depth: number },
  ) {
    this.files = parent?.files ?? join(folder, "files");
    this.index = join(folder, "index");
    this.gitFolder = new GitFolder(join(folder, "git"), mirror.gitDir, this.index);
  }

  isAt(tree: string): boolean {
    return this.#at === tree;
  }

  async checkOut(tree: string): Promise<void> {
    // Most tests write nothing, and then git need not clean up.
    if (this.#isDirty && this.#cleanStamp) this.#isDirty = this.#cleanStamp !== quickStampOf(this.files);
    if (this.#at === tree && !this.#isDirty) return;
    this.#cleanStamp = undefined;
    this.#at = undefined;
    try {
      await this.#update(this.#lacking.length > 0 ? await this.#withPlaceholders(tree) : tree);
    } catch (error) {
      if (error instanceof MachineError) throw error;
      await this.#startAfresh();
      await this.#update(await this.#withPlaceholders(tree));
    }
    await this.#updateSubmodules(tree);
    const pointers = await fillLargeFiles(this.mirror, { index: this.index, tree: this.files });
    this.absent = [
      ...this.#lacking.map((path) => ({
        path,
        why: `The repository's copy lacks ${path}. Use a full clone.`,
      })),
      ...pointers.map((path) => ({
        path,
        why: `${path} is kept in Git LFS, and was not fetched. Run git lfs fetch --all in a clone, and pass its folder.`,
      })),
      ...this.#submodules.flatMap(({ path: root, absent }) =>
        absent.map(({ path, why }) => ({ path: join(root, path), why })),
      ),
    ];
    this.#isDirty = false;
    this.#at = tree;
  }

  /** Undoes what a command has written here. */
  async restore(): Promise<void> {
    if (this.#at) await this.checkOut(this.#at);
  }

  /** The same, for a tree that nobody has marked. */
  async reset(): Promise<void> {
    this.#isDirty = true;
    await this.restore();
  }

  /** Says that a command is about to write here, so that the next checkout undoes it. */
  markDirty(): void {
    if (!this.#isDirty) this.#cleanStamp ??= quickStampOf(this.files);
    this.#isDirty = true;
  }

  #git(argv: string[]): Promise<string> {
    return git(this.mirror.gitDir, argv, { index: this.index, tree: this.files });
  }

  async #update(tree: string): Promise<void> {
    // A script may have put links on the way to a submodule's folder, so nothing there can be built upon.
    const isUnsafe = ({ path }: Submodule) => this.#isDirty || !safeJoin(this.files, path);
    if (this.#submodules.some(isUnsafe)) await this.#startAfresh();
    await mkdir(this.files, { recursive: true });
    const kept = this.#submodules.length > 0 ? await submodulesOf(this.mirror, tree) : [];
    const stays = ({ path, commit }: Submodule) =>
      kept.some((next) => next.path === path && next.commit === commit);
    for (const gone of this.#submodules.filter((one) => !stays(one)))
      await removeFolder(join(this.files, gone.path));
    this.#submodules = this.#submodules.filter(stays);

    if (this.#isDirty) await this.#git(["clean", "-ffdxq"]);
    await this.#git(["read-tree", "--reset", "-u", tree]);
  }

  async #startAfresh(): Promise<void> {
    await Promise.all([removeFolder(this.files), rm(this.index, { force: true })]);
    await mkdir(this.files, { recursive: true });
    this.#submodules = [];
    this.#isDirty = false;
  }

  /** Copies of big histories often leave out a large file or two. */
  async #withPlaceholders(tree: string): Promise<string> {
    const objects = await this.#git(["rev-list", "--objects", "--missing=print", `${tree}^{tree}`]);
    const missing = new Set(objects.match(/(?<=^\?)\w+/gm));
    const entries = records(await this.#git(["ls-tree", "-rz", tree]), "\0");
    const isThere = (entry: string) => !missing.has(entry.replace(/^\S+ \S+ |\t.*/gs, ""));
    this.#lacking = entries
      .filter((entry) => !isThere(entry))
      .map((entry) => entry.slice(entry.indexOf("\t") + 1));
    if (this.#lacking.length === 0) return tree;
    // The real index knows which files need not be written again.
    const index = `${this.index}-draft`;
    const empty = await git(this.mirror.gitDir, ["hash-object", "-w", "--stdin"]);
    const input = entries
      .map((entry) => `${isThere(entry) ? entry : entry.replace(/^.*?\t/, `100644 blob ${empty}\t`)}\0`)
      .join("");
    await rm(index, { force: true });
    await git(this.mirror.gitDir, ["update-index", "-z", "--index-info"], { index, tree: this.files, input });
    return git(this.mirror.gitDir, ["write-tree"], { index });
  }

  async #updateSubmodules(tree: string): Promise<void> {
    const depth = (this.parent?.depth ?? 0) + 1;
    if (depth > MAX_NESTING || !existsSync(join(this.files, ".gitmodules"))) return;
    for (const submodule of await submodulesOf(this.mirror, tree)) {
      if (this.#submodules.some(({ path }) => path === submodule.path)) continue;
      const files = safeJoin(this.files, submodule.path);
      if (!files) throw new GitError(`The submodule ${submodule.path} lies outside the checkout.`);
      const mirror = await submoduleMirror(this.mirror, submodule, this.mirrorOf);
      const folder = join(this.folder, digestOf(submodule.path));
      await Promise.all([removeFolder(folder), removeFolder(files)]);
      await mkdir(folder);
      const inner = new WorkTree(mirror, folder, this.mirrorOf, { files, depth });
      await inner.checkOut(submodule.commit);
      this.#submodules.push({ ...submodule, absent: inner.absent });
    }
  }
}
