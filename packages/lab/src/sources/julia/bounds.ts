import satisfies from "semver/functions/satisfies.js";

/** A release's bounds, as a registry writes them: for each dependency, lists of ranges that must all be met. */
export type Bounds = Record<string, string[][]>;

const numbersOf = (version: string) =>
  version
    .match(/^[\d.]+/)?.[0]
    .split(".")
    .map(Number) ?? [];

/** Compares a version with as many of its numbers as the bound has, so `1.2.7` equals `1.2`. */
function compareWith(version: string, bound: string): number {
  const numbers = numbersOf(version);
  const differences = numbersOf(bound.trim()).map((number, place) => (numbers[place] ?? 0) - number);
  return differences.find((difference) => difference !== 0) ?? 0;
}

/** A registry's range is `1`, `0.9.2-0.9`, `1.4.0 - 1` or `*`. */
export function isInRange(version: string, range: string): boolean {
  const [first = range, last = first] = range.split("-");
  return compareWith(version, first) >= 0 && compareWith(version, last) <= 0;
}

export function meets(version: string, bounds: string[][] = []): boolean {
  return bounds.every((ranges) => ranges.some((range) => isInRange(version, range)));
}

/** Whether an entry of a Project.toml's `[compat]`, such as `0.27, ~1.2, ≥ 2`, allows a version. */
export function isCompatible(version: string, entry: string): boolean {
  const ranges = entry.split(",").map((part) => {
    const range = part.trim().replace("≥", ">=");
    return /^v?\d[\d.]*$/.test(range) ? `^${range}` : range;
  });
  return satisfies(version, ranges.join(" || "));
}

/** `1.17.2` → `1`, and `0.27.8` → `0.27`: the versions that promise not to break each other. */
const seriesOf = (version: string) => /^(0\.)*\d+/.exec(version)?.[0];

/**
 * The versions of a dependency that a commit may have, or undefined where its own `entry` will do. A registry caps a
 * release once a later version of a dependency turns out to break it, but nobody mends the commits of that time.
 * `around` are the bounds of the releases before and after the commit.
 */
export function cappedVersions(
  entry: string | undefined,
  versions: string[],
  around: string[][][],
): string[] | undefined {
  const allowed = versions.filter((version) => entry === undefined || isCompatible(version, entry));
  const isCapped = (version: string) => {
    // For each release that has left this version out, the older ones that it takes.
    const taken = around
      .filter((bounds) => !meets(version, bounds))
      .map((bounds) => versions.filter((other) => meets(other, bounds) && compareWith(other, version) < 0))
      .filter((older) => older.length > 0);
    // A series that only one release lacks is new, and the commit may be the one that took it up.
    return taken.length > 1 || taken.flat().some((other) => seriesOf(other) === seriesOf(version));
  };
  const kept = allowed.filter((version) => !isCapped(version));
  return kept.length > 0 && kept.length < allowed.length ? kept : undefined;
}
