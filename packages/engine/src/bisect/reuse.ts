// A build in a reused tree may keep something stale, so it steers the search and never supports a verdict.
import { groups } from "d3-array";
import type { Entry } from "../failure/entry.ts";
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
  return reused.find((one) => outcomes.get(one.position)?.every((other) => !agree(one, other)));
}
