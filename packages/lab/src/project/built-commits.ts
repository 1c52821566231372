import type { Lookups } from "../cache/lookups.ts";
import { digestOf } from "../digest.ts";
import type { OwnedRequest } from "../spec.ts";

const MOST_COMMITS = 500;

/** The commits that an owner's jobs have built, whose objects ccache probably still has. It only steers a search. */
export class BuiltCommits {
  readonly #about: string;

  constructor(
    { request: { repo, build, toolkit, flags }, owner }: OwnedRequest,
    private readonly lookups: Lookups,
  ) {
    this.#about = `the commits built as ${digestOf([owner, repo, build, toolkit, flags])}`;
  }

  all(): Set<string> {
    return new Set(this.lookups.recall<string[]>(this.#about));
  }

  add(commit: string): void {
    this.lookups.save(this.#about, [...this.all().add(commit)].slice(-MOST_COMMITS));
  }
}
