import { type Evidence, withoutEvidence } from "./evidence.ts";
import { bestSplit } from "./gaps.ts";

/** The untested member that best splits off `share` of all members. `among` limits the choice. */
export function bestCut(
  evidence: Evidence,
  members: Int32Array,
  share: number,
  among?: ReadonlySet<number>,
): number | undefined {
  const contained = evidence.history.countContained(members);
  const isAllowed = (at: number) => !evidence.tallies.has(at) && among?.has(at) !== false;
  return bestSplit({ suspects: members, contained }, share, withoutEvidence(evidence), isAllowed);
}

/** Whether a trial could tell some of these members from the others. */
export function canCut(evidence: Evidence, members: Int32Array): boolean {
  // The first member contains no other, so testing it always splits them.
  const [first] = members;
  if (first === undefined || members.length < 2) return false;
  return !evidence.tallies.has(first) || bestCut(evidence, members, 0.5) !== undefined;
}
