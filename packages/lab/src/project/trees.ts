import { type Footprint, succeeded } from "@cubisect/model";
import { least } from "d3-array";
import type { Cache } from "../cache/cache.ts";
import { sizeOf } from "../disk.ts";
import { git, orElse, records } from "../git/plumbing.ts";
import type { Repositories } from "../git/repositories.ts";
import type { WorkTree } from "../git/work-tree.ts";
import type { Layer } from "../layer.ts";
import { Scope } from "../scope.ts";
import { Slots } from "../slots.ts";
import type { Commit } from "../steps/step.ts";
import type { Built, CtestMemory } from "./builder.ts";
import { type Listing, undoWrites } from "./listing.ts";

/** The trees that nobody uses may take this share of the cache, and be this many. Two are always kept. */
const KEPT = { share: 0.25, most: 32, fewest: 2, inPlace: 3 };

export interface WantedTree {
  commit: Commit;
  /** A digest of all but the commit that the build depends on. A tree is never reused under another. */
  setting: string;
  /** `reused`: it may have been built at other commits. `clean`: only at this one. `new`: never. */
  kind: "reused" | "clean" | "new";
}

/** A checkout that a project is built in. */
export interface BuildTree {
  readonly work: WorkTree;
  readonly setting: string;
  /** The git tree that it holds, and the commit that it stands for. */
  at: { tree: string; hash: string };
  /** It has been at another commit before. */
  isReused: boolean;
  /** A step that may build is under way, or was killed. What it left cannot be trusted. */
  isTorn: boolean;
  /** Set once the build at this commit has ended. */
  built?: Built;
  /** How many trials it has served at this commit. */
  trials: number;
  /** Its files as its first build left them, as long as it has not been reused. */
  listing?: Listing;
  footprint?: Footprint;
  /** What ccache must know of the headers at this commit. */
  headers?: Partial<Layer>;
  readonly ctest: CtestMemory;
}

interface Kept {
  tree: BuildTree;
  scope: Scope;
  bytes: number;
  isMeasured?: boolean;
}

/** One job's build trees. They end with the job, so no other job, and no job after a kill, ever sees one. */
export class BuildTrees {
  /** The longest unused first. */
  readonly #idle: Kept[] = [];
  readonly #turns = new Map<string, Slots>();

  constructor(
    private readonly cache: Cache,
    private readonly cacheBytes: number,
    private readonly repositories: Repositories,
    private readonly job: Scope,
  ) {}

  /** A tree at the commit, which is the borrower's until its scope ends. Trials of one commit take turns in it. */
  async borrow(wanted: WantedTree, borrower: Scope): Promise<BuildTree> {
    const { commit, setting } = wanted;
    const at = { tree: (await this.repositories.treeOf(commit)).tree, hash: commit.hash };
    const key = [setting, at.tree, at.hash].join();
    const turn = this.#turns.get(key) ?? new Slots(1);
    this.#turns.set(key, turn);
    borrower.defer(await turn.take(borrower.signal));

    const kept = (await this.#takeIdle(wanted, at)) ?? (await this.#create(wanted, at));
    borrower.defer(() => this.#giveBack(kept));
    const { tree } = kept;
    if (!isAt(tree, at))
      Object.assign(tree, { at, isReused: true, built: undefined, trials: 0, listing: undefined });
    tree.isTorn = true;
    await this.repositories.bring(tree.work, commit);
    tree.isTorn = false;
    tree.trials++;
    return tree;
  }

  async #takeIdle({ setting, kind }: WantedTree, at: BuildTree["at"]): Promise<Kept | undefined> {
    const there = this.#idle.filter(({ tree }) => tree.setting === setting && isAt(tree, at));
    if (kind === "new") return undefined;
    // Its trials support a verdict whoever asked for it, so no run may see what an earlier one left.
    const clean = this.#take(there.find(({ tree }) => !tree.isReused));
    if (clean?.tree.listing && (await undoWrites(clean.tree.work.files, clean.tree.listing))) return clean;
    await clean?.scope.close();
    return kind === "reused" ? this.#takeMovable(setting, at) : undefined;
  }

  async #takeMovable(setting: string, at: BuildTree["at"]): Promise<Kept | undefined> {
    const alike = this.#idle.filter(({ tree }) => tree.setting === setting);
    const there = alike.findLast(({ tree }) => tree.isReused && isAt(tree, at));
    // A commit that has lately been run again and again will probably be wanted once more, so its tree stays where it is.
    const recent = this.#isFull() ? [] : alike.slice(-KEPT.inPlace);
    const movable = alike.filter(
      (kept) => !isAt(kept.tree, at) && (kept.tree.trials < 3 || !recent.includes(kept)),
    );
    return this.#take(there) ?? this.#takeNearest(movable, at.tree);
  }

  /** The one that has the fewest files to change, and so the least to build. */
  async #takeNearest(trees: Kept[], to: string): Promise<Kept | undefined> {
    const distanceOf = async ({ tree: { work, at } }: Kept) => {
      const argv = ["diff-tree", "-r", "--name-only", at.tree, to];
      return records(await git(work.mirror.gitDir, argv).catch(orElse(""))).length;
    };
    const measured = await Promise.all(
      trees.map(async (kept) => ({ kept, distance: trees.length > 1 ? await distanceOf(kept) : 0 })),
    );
    const stillIdle = measured.filter(({ kept }) => this.#idle.includes(kept));
    return this.#take(least(stillIdle, ({ distance }) => distance)?.kept);
  }

  #take(kept: Kept | undefined): Kept | undefined {
    if (kept) this.#idle.splice(this.#idle.indexOf(kept), 1);
    return kept;
  }

  async #create({ commit, setting }: WantedTree, at: BuildTree["at"]): Promise<Kept> {
    const scope = new Scope(this.job.signal);
    this.job.defer(() => scope.close());
    const work = await this.repositories.newTree(commit.repo, scope);
    return {
      tree: { work, setting, at, isReused: false, isTorn: false, trials: 0, ctest: {} },
      scope,
      bytes: 0,
    };
  }

  async #giveBack(kept: Kept): Promise<void> {
    const { tree, scope } = kept;
    if (tree.isTorn) return scope.close();
    // Measuring is slow, and later builds mostly replace what the first whole one wrote.
    if (!kept.isMeasured) {
      const growth = Math.max(0, (await sizeOf(tree.work.files)) - kept.bytes);
      scope.defer(this.cache.hold(growth));
      kept.bytes += growth;
      kept.isMeasured =
        tree.built !== undefined && !tree.built.obstacle && succeeded(tree.built.executed.ending);
    }
    this.#idle.push(kept);
    while (this.#idle.length > KEPT.fewest && this.#isFull()) await this.#idle.shift()?.scope.close();
  }

  #isFull(): boolean {
    const bytes = this.#idle.reduce((sum, kept) => sum + kept.bytes, 0);
    return this.#idle.length > KEPT.most || bytes > KEPT.share * this.cacheBytes;
  }
}

function isAt({ at }: BuildTree, { tree, hash }: BuildTree["at"]): boolean {
  return at.tree === tree && at.hash === hash;
}

/** The files of the tree's commit, each with the id of its content. */
export async function trackedIn({ work, at }: BuildTree): Promise<Map<string, string>> {
  const entries = records(await git(work.mirror.gitDir, ["ls-tree", "-rz", at.tree]), "\0");
  return new Map(
    entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.slice(0, entry.indexOf("\t"))]),
  );
}

/** The lines in which the commit asks whether a header exists. */
export function headerProbesIn({ work, at }: BuildTree): Promise<string> {
  return git(work.mirror.gitDir, ["grep", "-hIF", "__has_include", at.tree]).catch(orElse(""));
}
