import type { Axis } from "@cubisect/model";
import type { Cache } from "../cache/cache.ts";
import type { Lookups } from "../cache/lookups.ts";
import { digestOf } from "../digest.ts";
import type { OwnedRequest } from "../spec.ts";

const MOST_COMMITS = 500;

interface BuiltCommit {
  hash: string;
  /** The cache entry in which ccache put its objects. */
  entry: string;
}

/** The commits that an owner's jobs have built, whose objects ccache probably still has. It only steers a search. */
export class BuiltCommits {
  readonly #about: string;

  constructor(
    { request: { repo, build, toolkit, flags }, owner }: OwnedRequest,
    private readonly lookups: Lookups,
    cache: Cache,
  ) {
    this.#about = `the commits in ccache as ${digestOf([owner, repo, build, toolkit, flags])}`;
    // An entry that has been evicted must be noticed now, before a build makes it anew.
    const listed = this.#listed();
    const entries = new Set(cache.names());
    const kept = listed.filter(({ entry }) => entries.has(entry));
    if (kept.length < listed.length) lookups.save(this.#about, kept);
  }

  positionsIn({ candidates }: Axis): number[] {
    const hashes = new Set(this.#listed().map(({ hash }) => hash));
    return candidates.flatMap(({ id }, position) => (hashes.has(id) ? [position] : []));
  }

  add(commit: BuiltCommit): void {
    const others = this.#listed().filter(({ hash }) => hash !== commit.hash);
    this.lookups.save(this.#about, [...others, commit].slice(-MOST_COMMITS));
  }

  #listed(): BuiltCommit[] {
    return this.lookups.recall<BuiltCommit[]>(this.#about) ?? [];
  }
}
