// A failure that depends on the machine or the time of day shows in the order of the runs.

import { chanceOfLuck } from "@cubisect/search";
import { isFailing } from "../failure/entry.ts";
import { isEvidence } from "../failure/outcome.ts";
import type { Entry } from "../failure/target.ts";
import { isStuck, ownEntries } from "./confirmation.ts";
import { runsIn } from "./tallies.ts";

/** A search looks at its runs many times, so a streak must be this unlikely before it counts. */
const UNLIKELY = 1e-5;
/** The fewest passes in a row that show a failure to have stopped, and the most failures in a row that are awaited. */
const [FEWEST_PASSES, MOST_FAILURES] = [60, 40];

/** Failures that all came in one burst are sought again after this many passes, and given up after this many reruns. */
const BURST = { passes: 20, reruns: 100 };

/** The runs of the candidates that have failed at some time. */
function faultyEntries(counted: Entry[]): Entry[] {
  const faulty = new Set(counted.filter(isFailing).map(({ position }) => position));
  return counted.filter(({ position, trial }) => faulty.has(position) && isEvidence(trial));
}

/** If the candidates that used to fail have all stopped failing, how many runs they have passed since. */
export function passesSinceItStopped(counted: Entry[]): number | undefined {
  const entries = faultyEntries(counted);
  const end = entries.findLastIndex(isFailing) + 1;
  const passes = entries.length - end;
  const isUnlikely =
    passes >= FEWEST_PASSES && chanceOfLuck(passes, runsIn(entries.slice(0, end))) < UNLIKELY;
  return isUnlikely || (passes >= BURST.reruns && candidateOfBurst(counted) !== undefined)
    ? passes
    : undefined;
}

/** If the job's failures came in one burst and only passes followed, a candidate that must be seen to fail again. */
export function candidateOfBurst(counted: Entry[]): number | undefined {
  const entries = counted.filter(({ trial }) => isEvidence(trial));
  const [first, last] = [entries.findIndex(isFailing), entries.findLastIndex(isFailing)];
  const isBurst = entries.length - last > BURST.passes && entries.slice(first, last + 1).every(isFailing);
  const position = entries[first]?.position;
  return isBurst && position !== undefined && !isStuck(ownEntries(counted, position)) ? position : undefined;
}

/** Where every candidate fails, whether that began during the job. It is `unsure` while more runs could tell. */
export function beganDuringJob(counted: Entry[]): boolean | "unsure" {
  const entries = counted.filter(({ trial }) => isEvidence(trial));
  const { passes } = runsIn(entries);
  const streak = entries.length - 1 - entries.findLastIndex((entry) => !isFailing(entry));
  if (passes === 0 || streak === 0) return false;
  // The chance that all passes come before the streak, if the order of the runs is random.
  let chance = 1;
  for (let pass = 0; pass < passes; pass++)
    chance *= (entries.length - streak - pass) / (entries.length - pass);
  if (chance < 10 * UNLIKELY) return true;
  return streak < MOST_FAILURES ? "unsure" : passes > 1 || chance < 0.05;
}
