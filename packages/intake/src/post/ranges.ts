import type { Hint } from "./hint.ts";
import type { Mention } from "./mentions.ts";

/** Two ends, of which either may be open. `isFix` is set where the old end is the one that is said to fail. */
export interface Span {
  old?: string;
  new?: string;
  isFix?: boolean;
}

/** One of the versions of a thing that a post names. */
export type Named = Pick<Mention, "version" | "place" | "hint" | "isListed">;

/** Orders two versions. They are equal if one is a prefix of the other, since 5.8 stands for every 5.8.x. */
export function compareVersions(a: string, b: string): number {
  const [first, second] = [partsOf(a), partsOf(b)];
  const gaps = first.numbers
    .slice(0, second.numbers.length)
    .map((part, at) => part - (second.numbers[at] ?? 0));
  const gap = gaps.find(Boolean);
  if (gap || first.numbers.length !== second.numbers.length) return gap ?? 0;
  return first.stage.localeCompare(second.stage, "en", { numeric: true });
}

/** A release comes after its pre-releases, and before its post-releases. */
function partsOf(version: string) {
  const [, numbers = "", suffix = ""] = /^([\d.]*\d)[-.]?(.*)/.exec(version) ?? [];
  return {
    numbers: numbers.split(".").map(Number),
    stage: suffix.startsWith("post") ? `zz${suffix}` : suffix || "z",
  };
}

/** Each version once, old to new. "CuPy 13" only names the series where 13.1 is named too. */
export function distinct(mentions: Mention[]): Named[] {
  const covers = (coarse: Named, fine: Named) =>
    coarse.version.length < fine.version.length && compareVersions(coarse.version, fine.version) === 0;
  const inProse = mentions.filter(({ place }) => place === "prose");
  const exact = inProse.filter((one) => !inProse.some((other) => covers(one, other)));
  const hasTwo = new Set(exact.map(({ version }) => version)).size > 1;
  const dumped = mentions.filter(({ place }) => place === "dump").slice(0, 20);
  // The dump says which 5.8 it was, unless the prose has both ends.
  const refined = exact.map((one) => ({
    ...one,
    version: (hasTwo ? undefined : dumped.find((other) => covers(one, other)))?.version ?? one.version,
  }));
  const named: Named[] = [];
  for (const { version, place, hint, isListed } of [...refined, ...dumped]) {
    const same = named.find((one) => compareVersions(one.version, version) === 0);
    // A title says "bug" of any version in it, so "works" is the more telling word.
    if (same) same.hint = hint === "works" ? hint : (same.hint ?? hint);
    else named.push({ version, place, hint, isListed });
  }
  return named.sort((a, b) => compareVersions(a.version, b.version));
}

/** The ranges that these versions suggest, likeliest first. */
export function spansOf(named: Named[]): Span[] {
  const [oldest, newest] = [named[0], named.at(-1)];
  if (!oldest || !newest) return [{}];
  const [back, onward] = [{ new: newest.version }, { old: newest.version }];
  if (oldest === newest) return newest.hint === "works" ? [onward, back] : [back, onward];

  const span = (old: Named, newer: Named): Span => ({
    old: old.version,
    new: newer.version,
    isFix: old.hint !== "works" && newer.hint === "works",
  });
  const neighbours = named.flatMap((one, at) => (named[at + 1] ? [span(one, named[at + 1] ?? one)] : []));
  const closest = (from: Hint, isOther: (one: Named) => boolean) => {
    const newer = named.find(
      (one, at) => isOther(one) && named.slice(0, at).some(({ hint }) => hint === from),
    );
    const old = newer && named.slice(0, named.indexOf(newer)).findLast(({ hint }) => hint === from);
    return old && newer ? [span(old, newer)] : [];
  };
  const inProse = named.filter(({ place }) => place === "prose");
  const [first, last] = [inProse[0], inProse.at(-1)];
  const allFail =
    oldest.hint === "fails" &&
    inProse.some(({ isListed }) => isListed) &&
    inProse.every(({ hint }) => hint === "fails");
  return [
    ...(allFail ? [back] : []),
    ...closest("works", ({ hint }) => hint === "fails"),
    ...closest("fails", ({ hint }) => hint === "works"),
    ...(first && last && first !== last && last.hint !== "works" ? [span(first, last)] : []),
    ...closest("works", ({ hint, place }) => !hint && place === "dump"),
    span(oldest, newest),
    back,
    ...neighbours.slice(-3),
    ...(newest.hint === "works" ? [onward] : []),
  ];
}
