// Picks the members of groups to test, so that the sides of the verdict are mostly built by the time it is reached.
import type { Posterior } from "@cubisect/search";
import { type Findings, ownEntries } from "./confirmation.ts";

/** The groups that probably hold a change, if there is just one open change and they are few. */
function finalists({ advice }: Findings, most: number): number[] {
  const [only, another] = advice.open;
  const [likeliest] = only?.hypotheses ?? [];
  if (!likeliest || another || likeliest.members.length > most) return [];
  return likeliest.probability >= 0.5 ? [...likeliest.members] : [];
}

/** The commits on the two sides of each remaining suspect, if one round of builds covers them all. */
export function lastBuilds(findings: Findings): number[] {
  const { range, counted } = findings;
  const { parallel } = range.investigation;
  const sides = finalists(findings, parallel).flatMap((group) => {
    const first = range.groups.first(group);
    return [...range.grouping.history.parentsOf(first), first];
  });
  const unbuilt = [...new Set(sides)].filter((at) => ownEntries(counted, at).length === 0);
  return unbuilt.length <= parallel ? unbuilt : [];
}

/** A group's last member if it is more likely to end up as the old side of the change, and else its first. */
export function memberToTest(
  { range, counted, advice }: Findings,
  group: number,
  alongside: number[],
): number {
  const { groups, grouping } = range;
  const first = range.representativeOf(group);
  const members = suspectsAround(advice.open, group);
  const index = members.indexOf(group);
  const next = members[index + 1];
  if (range.hasRepresentative(group) || next === undefined) return first;
  const last = grouping.history.parentsOf(groups.first(next)).find((at) => groups.of(at) === group);
  if (last === undefined) return first;

  const isTested = (at: number) => alongside.includes(at) || ownEntries(counted, at).length > 0;
  if (isTested(groups.first(next))) return last;
  if (grouping.history.parentsOf(first).every(isTested)) return first;
  return 2 * (index + 1) <= members.length ? last : first;
}

function suspectsAround(open: Posterior[], group: number): Int32Array {
  const all = open.flatMap(({ hypotheses }) => hypotheses.map(({ members }) => members));
  return all.find((members) => members.includes(group)) ?? new Int32Array();
}
