import type { Inspection, Setup } from "@cubisect/model";
import type { Claim } from "./claims.ts";

export type Versions = NonNullable<Inspection["versions"]>;

/** Both sides of a change are known. */
export type VersionChange = Required<Versions>;

/** Orders two versions. They are equal if one is a prefix of the other, since 5.8 stands for every 5.8.x. */
export function compareVersions(a: string, b: string): number {
  const [first, second] = [a.split("."), b.split(".")];
  const gaps = first.slice(0, second.length).map((part, at) => Number(part) - Number(second[at]));
  return gaps.find(Boolean) ?? 0;
}

/** For each toolkit or package in the post, the closest pair of a working and a failing version, or the one known. */
export function versionPairsOf(claims: Claim[], setup: Setup): Versions[] {
  const early = claims
    .slice(0, 200)
    .map((claim, _, all) => ({ ...claim, polarity: polarityByTime(claim, all) ?? claim.polarity }));
  return [...new Set(early.map(({ of }) => of))].map((of) => {
    const saidTo = (polarity: Claim["polarity"]) =>
      early
        .filter((claim) => claim.of === of && claim.polarity === polarity)
        .map(({ version }) => version)
        .sort(compareVersions);
    const [works, fails] = [saidTo("works"), saidTo("fails")];
    const installed = installedOf(of, setup);
    const inUse = installed ? [installed] : saidTo(undefined);
    // "A bug in 5.4" is less exact than "5.4.2 is fine".
    const exact = fails.filter((version) => !works.some((other) => other.startsWith(`${version}.`)));
    const failing = [exact, fails].find((versions) => versions.length > 0) ?? inUse;
    const working = works.filter((version) =>
      failing.every((other) => compareVersions(version, other) !== 0),
    );

    const broken = failing.find((version) => working.some((other) => compareVersions(other, version) < 0));
    const before = broken && working.findLast((version) => compareVersions(version, broken) < 0);
    if (before) return { of, works: before, fails: broken };
    const wantsNewest = working.length > 0 || failing === inUse;
    return { of, works: working[0], fails: wantsNewest ? failing.at(-1) : failing[0] };
  });
}

/** If a post times several versions, those that take at least 5% longer than the fastest count as failing. */
function polarityByTime({ of, seconds }: Claim, claims: Claim[]): Claim["polarity"] {
  const times = claims.flatMap((other) => (other.of === of ? (other.seconds ?? []) : []));
  const slow = Math.min(...times) * 1.05;
  if (seconds === undefined || Math.max(...times) < slow) return undefined;
  return seconds < slow ? "works" : "fails";
}

export function installedOf(of: string, setup: Setup): string | undefined {
  return of === "toolkit" ? setup.toolkit : setup.packages[of]?.match(/^\d+(\.\d+){0,2}/)?.[0];
}

/** People name a toolkit by its update (12.4.1), but candidates go by nvcc's build (12.4.131), so 12.4 is used. */
export function asCandidate(of: string, version: string): string {
  return of === "toolkit" ? version.replace(/^(\d+\.\d+)\.\d$/, "$1") : version;
}

export function rangeOf({ of, works, fails }: VersionChange): string {
  return [works, fails]
    .sort(compareVersions)
    .map((version) => asCandidate(of, version))
    .join("..");
}
