import { InputError, type PackageName, type Range, required } from "@cubisect/model";
import type { Lookups } from "../cache/lookups.ts";
import type { RegisteredSource, Release } from "./source.ts";

export async function releasesOf(
  { id, ecosystem, name }: PackageName,
  sources: Record<string, RegisteredSource>,
  lookups: Lookups,
  registry: string | undefined,
): Promise<Releases> {
  const { source } = required(sources[ecosystem], `The source ${ecosystem}`);
  return new Releases(id, await source.releases(name, lookups, registry), source.compare);
}

/** The releases of one thing, and what a user's words for them mean. */
export class Releases {
  readonly #all: Release[];

  constructor(
    /** "toolkit", "conda:cccl". */
    private readonly name: string,
    releases: Release[],
    private readonly compare: (a: string, b: string) => number,
    /** What to do about a version that is older than all of these. */
    private readonly ifTooOld?: string,
  ) {
    if (releases.length === 0) throw new InputError(`There is no package ${name}. Check its spelling.`);
    this.#all = releases.toSorted((a, b) => compare(a.version, b.version));
  }

  /** Old to new, without the withheld. */
  get versions(): string[] {
    return this.#all.filter(({ withheld }) => !withheld).map(({ version }) => version);
  }

  pick(range: Range | undefined): string[] {
    if (!range) return this.versions.slice(-1);
    if (range.kind === "span") return this.#span(range.old, range.new);
    const words = range.kind === "pin" ? [range.value] : range.values;
    return [...new Set(words.flatMap((word) => this.#covered(word).slice(-1)))];
  }

  has(word: string): boolean {
    return this.#matches(word).length > 0;
  }

  nearestNewer(word: string): string | undefined {
    return this.versions.find((version) => this.compare(version, bare(word)) > 0);
  }

  #span(old: string | undefined, newer: string | undefined): string[] {
    const first = old && this.#covered(old)[0];
    const last = newer && this.#covered(newer).at(-1);
    if (first && last && this.compare(first, last) > 0) {
      throw new InputError(
        `The range ${old}..${newer} runs backwards. Write it old to new: ${newer}..${old}.`,
      );
    }
    return this.#all
      .filter(({ version, withheld }) => !withheld || version === first || version === last)
      .map(({ version }) => version)
      .filter((version) => !first || this.compare(version, first) >= 0)
      .filter((version) => !last || this.compare(version, last) <= 0);
  }

  /** `12.4` covers every 12.4.x. */
  #matches(word: string): string[] {
    const wanted = bare(word);
    const covers = (version: string) => version.startsWith(`${wanted}.`) || version.startsWith(`${wanted}+`);
    return this.#all
      .filter(({ version, withheld }) => version === wanted || (!withheld && covers(version)))
      .map(({ version }) => version);
  }

  #covered(word: string): string[] {
    const matches = this.#matches(word);
    if (matches.length > 0) return matches;
    const older = this.versions.findLast((version) => this.compare(version, bare(word)) < 0);
    const nearest = [older, this.nearestNewer(word)].filter(Boolean);
    const hint = /^\d/.test(bare(word))
      ? `The nearest ${nearest.length > 1 ? "are" : "is"} ${nearest.join(" and ")}.`
      : `Its versions run from ${this.versions[0]} to ${this.versions.at(-1)}.`;
    const advice = /^\d/.test(bare(word)) && !older && this.ifTooOld;
    throw new InputError([`No ${this.name} ${word} exists.`, hint, advice].filter(Boolean).join(" "));
  }
}

function bare(word: string): string {
  return word.replace(/^v(?=\d)/i, "");
}
