import { join } from "node:path";
import { InputError } from "@cubisect/model";
import type { Cache } from "../cache/cache.ts";
import type { Scope } from "../scope.ts";
import { StepFailed } from "../steps/failure.ts";
import type { Commit } from "../steps/step.ts";
import { refuseFullDisk } from "../steps/trouble.ts";
import { changesBetween, type FileChange } from "./hunks.ts";
import { type ClonePolicy, Mirror } from "./mirror.ts";
import { patchedTree } from "./patch.ts";
import { GitError } from "./plumbing.ts";
import { WorkTree } from "./work-tree.ts";

/** One job's repositories, and its work trees, which trials borrow in turn so that only changes are written. */
export class Repositories {
  readonly #mirrors = new Map<string, Promise<Mirror>>();
  readonly #changes = new Map<string, FileChange[]>();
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

  /** A work tree at the commit, which is the borrower's until its scope ends. */
  async checkOut({ repo, hash, patch }: Commit, borrower: Scope): Promise<WorkTree> {
    const tree = await this.#borrow(repo, hash, borrower);
    const bring = async () => {
      if (!patch) return tree.checkOut(hash);
      const changes = await this.changes(repo, patch.from, patch.to);
      const index = join(this.cache.scratch(borrower), "index");
      return tree.checkOut(await patchedTree(tree.mirror.gitDir, hash, { ...patch, changes }, index));
    };
    try {
      // On another worker than the one that planned the job, the mirror may be behind.
      await bring().catch(async (error) => {
        if (!(error instanceof GitError && (await tree.mirror.ensure(hash)))) throw error;
        await bring();
      });
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      await refuseFullDisk(tree.mirror.gitDir);
      throw new StepFailed("install", `The commit could not be checked out: ${error.message.split("\n")[0]}`);
    }
    return tree;
  }

  async #borrow(repo: string, commit: string, borrower: Scope): Promise<WorkTree> {
    const idle = this.#idle.get(repo) ?? [];
    this.#idle.set(repo, idle);
    // Without a tree that is at the commit already, the index is -1, which takes the last.
    const [free] = idle.splice(
      idle.findLastIndex((one) => one.isAt(commit)),
      1,
    );
    const tree = free ?? new WorkTree(await this.mirror(repo), this.cache.scratch(this.scope), this.mirror);
    borrower.defer(() => idle.push(tree));
    return tree;
  }
}
