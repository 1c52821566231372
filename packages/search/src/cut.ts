import { max } from "d3-array";
import { type Evidence, withoutEvidence } from "./evidence.ts";
import { bestSplit } from "./gaps.ts";

/** Linking and running, as a share of a whole build. */
const COST_OF_ANY_TRIAL = 0.08;

/** The untested member that best splits off `share` of all members. `among` limits the choice. */
export function bestCut(
  evidence: Evidence,
  members: Int32Array,
  share: number,
  among?: ReadonlySet<number>,
): number | undefined {
  const contained = evidence.history.countContained(members);
  const isAllowed = (at: number) => !evidence.tallies.has(at) && among?.has(at) !== false;
  return bestSplit(
    { suspects: members, contained },
    share,
    withoutEvidence(evidence),
    isAllowed,
    cheapness(evidence, members),
  );
}

/**
 * Favours cheap builds, by at most half. A cheap cut that is far from the middle only puts dear ones off, so what is
 * still to come is counted as one more of the dearest.
 */
function cheapness({ costOf }: Evidence, members: Int32Array): ((at: number) => number) | undefined {
  const dearest = costOf && max(members, (at) => costOf(at));
  if (!costOf || !dearest) return undefined;
  return (at) => 1 / (costOf(at) + dearest + 2 * COST_OF_ANY_TRIAL);
}

/** Whether a trial could tell some of these members from the others. */
export function canCut(evidence: Evidence, members: Int32Array): boolean {
  // The first member contains no other, so testing it always splits them.
  const [first] = members;
  if (first === undefined || members.length < 2) return false;
  return !evidence.tallies.has(first) || bestCut(evidence, members, 0.5) !== undefined;
}
