import { sort } from "d3-array";
import { type Evidence, faultyRuns, hasEvidence, hasFailed } from "./evidence.ts";
import { chanceOfLuck } from "./rate.ts";

/** A search classifies many candidates, so each must be this many times surer than the verdict. */
const STRICTER = 100;

/** For each candidate that gave evidence, in ascending order: whether it is faulty, or undefined if unsure. */
export type Statuses = ReadonlyMap<number, boolean | undefined>;

/** One failure proves a candidate faulty. It is clean once it has passed too often for that to be luck. */
export function statusesOf(evidence: Evidence): Statuses {
  const tested = sort(evidence.tallies.keys()).filter((at) => hasEvidence(evidence.tallies.get(at)));
  const faulty = faultyRuns(evidence);
  const isClean = (at: number) => {
    const tally = evidence.tallies.get(at);
    if (evidence.certain || tally?.repeatSeconds === undefined) return true;
    return chanceOfLuck(tally.passes, faulty) < (1 - evidence.confidence) / STRICTER;
  };
  return new Map(tested.map((at) => [at, hasFailed(evidence, at) || (isClean(at) ? false : undefined)]));
}
