import {
  type Candidate,
  InputError,
  type PackageName,
  type Range,
  required,
  withoutBuildString,
} from "@cubisect/model";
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

/** The variant of a release that names none. */
const PLAIN = "";

type Side = "older" | "newer";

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

  /**
   * The releases that a range means. An end that does not exist moves outwards, which adds to `notes`. The words of
   * a list that `isVerbatim` accepts are no versions, and stay as they are.
   */
  pick(range: Range | undefined, notes: string[], isVerbatim = (_word: string) => false): Candidate[] {
    const meant = this.#meantBy(range, notes);
    if (!range) return meant.versions.slice(-1).map((id) => ({ id }));
    if (range.kind === "span") return meant.#span(range.old, range.new, notes).map((id) => ({ id }));
    return meant.#list(wordsOf(range), notes, isVerbatim);
  }

  /** The releases that a range picks from: one variant of them, with the nightlies if it names one. */
  #meantBy(range: Range | undefined, notes: string[]): Releases {
    const words = wordsOf(range);
    const hasNightlies = words.some((word) => /dev/i.test(word)) || this.versions.length === 0;
    const all = this.#all.map((one) => (hasNightlies && one.nightly ? { ...one, withheld: false } : one));
    const only = (variants: string[]) => {
      const kept = all.filter(({ variant = PLAIN }) => variants.includes(variant));
      return new Releases(this.name, kept, this.compare, this.ifTooOld);
    };
    const variants = [...new Set(all.map(({ variant }) => variant ?? PLAIN))].sort(byPreference);
    const named = words.map((word) => this.#variantIn(word, variants));
    const [first, second] = new Set(named.filter(Boolean));
    if (second && range?.kind === "span") {
      throw new InputError(
        `The range mixes the builds +${first} and +${second}. Keep to one, or compare two as a list: A,B.`,
      );
    }
    if (first) return only(range?.kind === "list" ? named : [first]);

    const hasWords = (releases: Releases) =>
      releases.versions.length > 0 && words.every((word) => releases.has(word));
    const chosen =
      variants.find((variant) => hasWords(only([variant]))) ?? required(variants[0], "A variant");
    if (chosen && variants.length > 1)
      notes.push(
        `The +${chosen} builds of ${this.name} were used. For others, add their suffix to the version.`,
      );
    return only([chosen]);
  }

  #variantIn(word: string, variants: string[]): string {
    const local = word.split("+")[1];
    if (!local || !variants.some(Boolean)) return PLAIN;
    const like = this.#all.find(({ version, variant }) => variant === local || version.endsWith(`+${local}`));
    if (like) return like.variant ?? PLAIN;
    throw new InputError(
      `${this.name} has no +${local} builds. It has +${variants.filter(Boolean).join(", +")}.`,
    );
  }

  /** The releases strictly between two, in order from the first to the second, and of the second's variant. */
  between(from: string, to: string): string[] {
    const range: Range = { kind: "span", old: from.replace(/\+.*/, ""), new: to };
    const direction = Math.sign(this.compare(to, from));
    const follows = (version: string, other: string) => Math.sign(this.compare(version, other)) === direction;
    const versions = this.#meantBy(range, []).versions.filter(
      (one) => follows(one, from) && follows(to, one),
    );
    return direction < 0 ? versions.toReversed() : versions;
  }

  has(word: string): boolean {
    return this.#matches(word).length > 0;
  }

  nearest(side: Side, word: string): string | undefined {
    return side === "older"
      ? this.versions.findLast((version) => this.compare(version, bare(word)) <= 0)
      : this.versions.find((version) => this.compare(version, bare(word)) >= 0);
  }

  #span(old: string | undefined, newer: string | undefined, notes: string[]): string[] {
    const first = old && this.#end("older", old, notes)[0];
    const last = newer && this.#end("newer", newer, notes).at(-1);
    if (old && newer && this.#runsBackwards(old, newer)) {
      throw new InputError(
        `The range ${old}..${newer} runs backwards. Write it old to new: ${newer}..${old}.`,
      );
    }
    return this.#all
      .filter(({ version, withheld }) => !withheld || version === first || version === last)
      .map(({ version }) => version)
      .filter((version) => !first || this.compare(version, first) >= 0)
      .filter((version) => !last || this.compare(version, last) <= 0)
      .map((version) => withBuildOf(version === first ? old : version === last ? newer : undefined, version));
  }

  /** Only the two ends of a list may move. The words between them have no outer side. */
  #list(words: string[], notes: string[], isVerbatim: (word: string) => boolean): Candidate[] {
    const [first, last] = [words[0], words.slice(1).at(-1)];
    const descends = first && last && [first, last].every(isVersion) && this.#runsBackwards(first, last);
    const [oldest, newest] = descends ? [last, first] : [first, last];
    const picked = words.flatMap((word) => {
      if (isVerbatim(word)) return [word];
      const isEnd = first !== last && last !== undefined && (word === oldest || word === newest);
      const side = word === oldest ? "older" : "newer";
      return (isEnd ? this.#end(side, word, notes) : this.#covered(word))
        .slice(-1)
        .map((version) => withBuildOf(word, version));
    });
    return [...new Set(picked)].map((id, position, all) => {
      const before = all[position - 1];
      return before && ![before, id].some(isVerbatim) ? { id, leftOut: this.#leftOut(before, id) } : { id };
    });
  }

  /** The releases after the older of the two and up to the newer, without `to`. */
  #leftOut(from: string, to: string): string[] {
    const follows = (version: string, other: string) => this.compare(version, bare(other)) > 0;
    return this.versions.filter(
      (version) => version !== bare(to) && follows(version, from) !== follows(version, to),
    );
  }

  #runsBackwards(old: string, newer: string): boolean {
    return this.compare(this.#matches(old)[0] ?? bare(old), this.#matches(newer).at(-1) ?? bare(newer)) > 0;
  }

  /** What an end of a range covers, or else the nearest release on its outer side. */
  #end(side: Side, word: string, notes: string[]): string[] {
    const nearest = isVersion(word) && !this.has(word) && this.nearest(side, word);
    if (!nearest) return this.#covered(word);
    notes.push(`No ${this.name} ${word} is on offer, so the nearest ${side} one was used: ${nearest}.`);
    return [nearest];
  }

  /** `12.4` covers every 12.4.x, and `2.6+cu124` every 2.6.x+cu124. */
  #matches(word: string): string[] {
    const [wanted, local] = bare(word).split("+");
    return this.#all
      .filter(({ version, withheld, variant }) => {
        const [own, ownLocal] = version.split("+");
        if (local && local !== ownLocal && local !== variant) return false;
        return own === wanted || (!withheld && own?.startsWith(`${wanted}.`));
      })
      .map(({ version }) => version);
  }

  #covered(word: string): string[] {
    const matches = this.#matches(word);
    if (matches.length > 0) return matches;
    const older = this.nearest("older", word);
    const nearest = [...new Set([older, this.nearest("newer", word)])].filter(Boolean);
    const hint = isVersion(word)
      ? `The nearest ${nearest.length > 1 ? "are" : "is"} ${nearest.join(" and ")}.`
      : `Its versions run from ${this.versions[0]} to ${this.versions.at(-1)}.`;
    const advice = isVersion(word) && !older && this.ifTooOld;
    throw new InputError([`No ${this.name} ${word} exists.`, hint, advice].filter(Boolean).join(" "));
  }
}

function isVersion(word: string): boolean {
  return /^\d/.test(bare(word));
}

function bare(word: string): string {
  return withoutBuildString(word).replace(/^v(?=\d)/i, "");
}

/** A conda version keeps the build string of the word that named it. */
function withBuildOf(word: string | undefined, version: string): string {
  return word?.includes("=") ? version + word.slice(word.indexOf("=")) : version;
}

function wordsOf(range: Range | undefined): string[] {
  if (!range) return [];
  if (range.kind === "span") return [range.old ?? [], range.new ?? []].flat();
  return range.kind === "pin" ? [range.value] : range.values;
}

/** The build that names no variant, then those for CUDA from new to old, then the rest. */
function byPreference(a: string, b: string): number {
  const rank = (variant: string) => (variant === PLAIN ? 0 : /cu(da)?\d/.test(variant) ? 1 : 2);
  return rank(a) - rank(b) || b.localeCompare(a, "en", { numeric: true });
}
