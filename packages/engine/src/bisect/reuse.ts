// A build in a reused tree may keep something stale, so it steers the search and never supports a verdict.
import { group } from "d3-array";
import type { Entry } from "../failure/entry.ts";
import { isEvidence } from "../failure/outcome.ts";

export function isReused({ trial }: Entry): boolean {
  return trial.observation.reusedTree === true;
}

/** A trial in a reused tree that no clean build of its candidate agrees with. */
export function misleadingTrial(entries: Entry[]): Entry | undefined {
  const clean = group(
    entries.filter((entry) => !isReused(entry)),
    ({ position }) => position,
  );
  return entries.find(
    (one) =>
      isReused(one) && clean.get(one.position)?.every(({ trial }) => trial.outcome !== one.trial.outcome),
  );
}

/**
 * A position to build in a clean tree at once: a reused one gave no evidence there, for a reason that no clean one has
 * given. A command such as `mkdir build && …` fails in every reused tree, and the search would try commit after commit.
 */
export function unexplainedMiss(entries: Entry[]): number | undefined {
  const clean = entries.filter((entry) => !isReused(entry));
  const isExplained = ({ position, trial }: Entry) =>
    clean.some((other) => other.position === position || other.trial.reason === trial.reason);
  return entries.find((entry) => isReused(entry) && !isEvidence(entry.trial) && !isExplained(entry))
    ?.position;
}
