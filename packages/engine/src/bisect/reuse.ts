// A build in a reused tree may keep something stale, so it steers the search and never supports a verdict.
import { groups } from "d3-array";
import { type Entry, isFailing } from "../failure/entry.ts";
import { isEvidence } from "../failure/outcome.ts";
import { showsFlakiness } from "./tallies.ts";

export function isReused({ trial }: Entry): boolean {
  return trial.observation.reusedTree === true;
}

/** A trial in a reused tree that no clean build of its candidate agrees with, unless chance can explain that. */
export function misleadingTrial(entries: Entry[]): Entry | undefined {
  const reused = entries.filter(isReused);
  const clean = entries.filter((entry) => !isReused(entry));
  const isFlaky = showsFlakiness(reused) || showsFlakiness(clean);
  const outcomes = new Map(groups(clean, ({ position }) => position));
  // Chance decides whether a run passes, but not whether a build gets as far as the run.
  const agree = (one: Entry, other: Entry) =>
    one.trial.outcome === other.trial.outcome ||
    (isFlaky && one.trial.observation.stage === "run" && other.trial.observation.stage === "run");
  // Stale trees that hide a flaky failure look like luck, and would be found out one commit at a time.
  const failsAt = (some: Entry[], position: number) =>
    some.some((entry) => entry.position === position && isFailing(entry));
  const hidesFailure = ({ position }: Entry) => failsAt(clean, position) && !failsAt(reused, position);
  return reused.find(
    (one) => hidesFailure(one) || outcomes.get(one.position)?.every((other) => !agree(one, other)),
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
