import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "@cubisect/model";
import type { Cache } from "../cache/cache.ts";
import { notHeld } from "../cache/lookups.ts";
import { digestOf } from "../digest.ts";
import type { Scope } from "../scope.ts";
import { Turns } from "../slots.ts";
import { git } from "./plumbing.ts";

const fetches = new Turns();

export function isRemote(repo: string): boolean {
  return /^(https?|ssh|git):\/\/|^[\w.-]+@[\w.-]+:/.test(repo);
}

export type MirrorOf = (repo: string, trusted?: boolean) => Promise<Mirror>;

/** Our own bare copy of a repository. The original is only ever read. */
export class Mirror {
  #refreshed: Promise<void> | undefined;

  private constructor(
    readonly repo: string,
    readonly gitDir: string,
    private readonly offline: boolean,
    private readonly signal: AbortSignal,
  ) {}

  static async open(repo: string, offline: boolean, cache: Cache, scope: Scope): Promise<Mirror> {
    let cloned = false;
    const make = async (folder: string) => {
      const local = folderOf(repo);
      if (offline && !local) throw new InputError(notHeld(`the repository ${repo}`));
      if (!local && !isRemote(repo))
        throw new InputError(`There is no repository at ${repo}. Give its folder or URL.`);
      const source = local ? await gitDirOf(local, scope.signal) : repo;
      const cloner = await porcelain(undefined, scope.signal);
      await cloner.mirror(source, folder).catch(refuse(`${repo} could not be cloned`, scope.signal));
      // Patched trees have no ref, and other processes may be reading.
      await git(folder, ["config", "gc.auto", "0"]);
      cloned = true;
      return { repo };
    };
    const { folder } = await cache.obtain({ name: `repo-${digestOf(repo)}`, make }, scope);
    const mirror = new Mirror(repo, folder, offline, scope.signal);
    if (cloned) mirror.#refreshed = Promise.resolve();
    return mirror;
  }

  get objects(): string {
    return join(this.gitDir, "objects");
  }

  /** What a ref means now, as a full hash. */
  async resolve(ref: string): Promise<string | undefined> {
    const argv = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`];
    const local = folderOf(this.repo);
    // Only a user's own checkout knows its HEAD and its reflog.
    if (local) {
      const hash = await (await porcelain(local, this.signal)).raw(argv).catch(() => "");
      return hash.trim() && (await this.ensure(hash.trim())) ? hash.trim() : undefined;
    }
    await this.#refresh();
    const find = (name: string) =>
      git(this.gitDir, [...argv.slice(0, -1), `${name}^{commit}`]).catch(() => undefined);
    return (await find(ref)) ?? find(ref.replace(/^origin\//, ""));
  }

  /** Fetches a commit if the mirror lacks it. Says whether it is there now. */
  async ensure(commit: string): Promise<boolean> {
    const has = () =>
      git(this.gitDir, ["cat-file", "-e", "--", `${commit}^{commit}`]).then(
        () => true,
        () => false,
      );
    if (await has()) return true;
    await this.#refresh();
    if (await has()) return true;
    // No ref may lead to it: a detached HEAD, or what a submodule points to.
    await this.#fetch(["origin", commit]).catch(() => undefined);
    return has();
  }

  async tags(): Promise<string[]> {
    await this.#refresh();
    return (await (await porcelain(this.gitDir, this.signal)).tags()).all;
  }

  #refresh(): Promise<void> {
    this.#refreshed ??= this.#fetch(["--prune", "--force", "origin"]).catch(
      refuse(`${this.repo} could not be fetched (--offline would use the copy at hand)`, this.signal),
    );
    return this.#refreshed;
  }

  async #fetch(argv: string[]): Promise<void> {
    if (!folderOf(this.repo) && (this.offline || !isRemote(this.repo))) return;
    const fetcher = await porcelain(this.gitDir, this.signal);
    const fetch = () => fetcher.raw(["fetch", "--no-recurse-submodules", ...argv]);
    // Another process may be holding the lock of a ref.
    await fetches.during(this.gitDir, this.signal, () => fetch().catch(fetch));
  }
}

/** The files of a repository's newest commit, without its history. */
export async function cloneTip(repo: string, folder: string): Promise<void> {
  if (!folderOf(repo) && !isRemote(repo))
    throw new InputError(`There is nothing at ${repo}. Give a folder or a URL.`);
  const signal = new AbortController().signal;
  const cloner = await porcelain(undefined, signal);
  await cloner
    .clone(repo, folder, ["--depth=1", "-c", "core.symlinks=false"])
    .catch(refuse(`${repo} could not be cloned`, signal));
}

/** The folder that a path or a `file:` URL names, if it exists. */
export function folderOf(repo: string): string | undefined {
  const path = repo.startsWith("file:///") ? fileURLToPath(repo) : repo;
  return !isRemote(repo) && existsSync(path) ? path : undefined;
}

/** Also for a folder within a checkout, or a linked work tree. */
async function gitDirOf(folder: string, signal: AbortSignal): Promise<string> {
  const find = async () =>
    (await porcelain(folder, signal)).revparse(["--path-format=absolute", "--git-common-dir"]);
  return find().catch(refuse(`${folder} cannot be read as a git repository`, signal));
}

/** git as the user has set it up, with their credentials and proxies. */
async function porcelain(baseDir: string | undefined, abort: AbortSignal) {
  const { simpleGit } = await import("simple-git");
  return simpleGit({ baseDir, abort, timeout: { block: 30 * 60_000 } });
}

function refuse(what: string, signal: AbortSignal): (error: Error) => never {
  return (error) => {
    signal.throwIfAborted();
    const lines = error.message.trim().split("\n");
    const reason = lines.find((line) => line.startsWith("fatal: "))?.slice(7) ?? lines[0];
    throw new InputError(`${what}: ${reason}`);
  };
}
