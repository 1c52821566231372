import { rm } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "@cubisect/model";
import type { Cache } from "../cache/cache.ts";
import { digestOf } from "../digest.ts";
import type { Scope } from "../scope.ts";
import { StepFailed } from "../steps/failure.ts";
import type { Commit } from "../steps/step.ts";
import { refuseFullDisk } from "../steps/trouble.ts";
import { changesBetween, type FileChange } from "./hunks.ts";
import { type ClonePolicy, Mirror } from "./mirror.ts";
import { type OverlaidTree, overlaidTree } from "./overlay.ts";
import { patchedTree } from "./patch.ts";
import { GitError } from "./plumbing.ts";
import { WorkTree } from "./work-tree.ts";

/** One job's repositories, and its work trees, which trials borrow in turn so that only changes are written. */
export class Repositories {
  readonly #mirrors = new Map<string, Promise<Mirror>>();
  readonly #changes = new Map<string, FileChange[]>();
  readonly #trees = new Map<string, Promise<OverlaidTree>>();
  readonly #idle = new Map<string, WorkTree[]>();

  constructor(
    private readonly cache: Cache,
    private readonly policy: ClonePolicy,
    private readonly scope: Scope,
  ) {}

  /** `trusted` is for a place that was derived from a repository which the operator allows. */
  readonly mirror = async (repo: string, trusted = false): Promise<Mirror> => {
    if (!trusted && this.policy.allows?.(repo) === false) {
      throw new InputError(`This service may not clone ${repo}. Its operator can add it to CUBISECT_REPOS.`);
    }
    const mirror = this.#mirrors.get(repo) ?? Mirror.open(repo, this.policy, this.cache, this.scope);
    this.#mirrors.set(repo, mirror);
    mirror.catch(() => this.#mirrors.delete(repo));
    return mirror;
  };

  async changes(repo: string, from: string, to: string): Promise<FileChange[]> {
    const key = `${from}..${to}`;
    const changes = this.#changes.get(key) ?? (await changesBetween(await this.mirror(repo), from, to));
    this.#changes.set(key, changes);
    return changes;
  }

  /** The git tree of a commit with its hunks and its overlay. */
  treeOf(commit: Commit): Promise<OverlaidTree> {
    const { repo, hash, patch, overlay } = commit;
    if (!patch && !overlay) return Promise.resolve({ tree: hash, applied: [] });
    const make = async () => {
      const { gitDir } = await this.mirror(repo);
      const index = join(this.cache.scratch(this.scope), "index");
      const changes = patch && (await this.changes(repo, patch.from, patch.to));
      const base = patch && changes ? await patchedTree(gitDir, hash, { ...patch, changes }, index) : hash;
      const made = overlay ? await overlaidTree(gitDir, base, overlay, index) : { tree: base, applied: [] };
      await rm(index);
      return made;
    };
    const key = digestOf(commit);
    const made = this.#trees.get(key) ?? this.#withObjects(commit, make);
    this.#trees.set(key, made);
    made.catch(() => this.#trees.delete(key));
    return made;
  }

  /** A work tree at the commit, which is the borrower's until its scope ends. */
  async checkOut(commit: Commit, borrower: Scope): Promise<WorkTree> {
    const tree = await this.#borrow(commit.repo, (await this.treeOf(commit)).tree, borrower);
    await this.bring(tree, commit);
    return tree;
  }

  /** An empty work tree that lasts as long as the scope. */
  async newTree(repo: string, scope: Scope): Promise<WorkTree> {
    return new WorkTree(await this.mirror(repo), this.cache.scratch(scope), this.mirror);
  }

  async bring(work: WorkTree, commit: Commit): Promise<void> {
    const { tree } = await this.treeOf(commit);
    await this.#withObjects(commit, () => work.checkOut(tree));
  }

  /** On another worker than the one that planned the job, the mirror may be behind. */
  async #withObjects<T>({ repo, hash, overlay }: Commit, work: () => Promise<T>): Promise<T> {
    const mirror = await this.mirror(repo);
    try {
      return await work().catch(async (error) => {
        if (!(error instanceof GitError)) throw error;
        for (const needed of [hash, ...(overlay?.taken.map(({ commit }) => commit) ?? [])]) {
          if (!(await mirror.ensure(needed))) throw error;
        }
        return work();
      });
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      await refuseFullDisk(mirror.gitDir);
      throw new StepFailed("install", `The commit could not be checked out: ${error.message.split("\n")[0]}`);
    }
  }

  async #borrow(repo: string, commit: string, borrower: Scope): Promise<WorkTree> {
    const idle = this.#idle.get(repo) ?? [];
    this.#idle.set(repo, idle);
    // Without a tree that is at the commit already, the index is -1, which takes the last.
    const [free] = idle.splice(
      idle.findLastIndex((one) => one.isAt(commit)),
      1,
    );
    const tree = free ?? (await this.newTree(repo, this.scope));
    borrower.defer(() => idle.push(tree));
    return tree;
  }
}
