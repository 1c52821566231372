import type { Trial } from "@cubisect/model";
import type { Evidence, Runs, Tally } from "@cubisect/search";
import { groups, max, mean } from "d3-array";
import { isFailing } from "../failure/entry.ts";
import { isEvidence, isFailure } from "../failure/outcome.ts";
import type { Entry } from "../failure/target.ts";
import { isReused } from "./reuse.ts";

/** No trial is quicker than starting its sandbox. */
const LEAST_SECONDS = 0.05;
/** The assumed cost of a build, as long as every build has come from the cache. */
const USUAL_BUILD_SECONDS = 10;
/** After this many runs in a row that gave no evidence, another is not worth trying. */
const MOST_RUNS_WITHOUT_EVIDENCE = 5;

/**
 * Adds up each group's trials. With `sharesRuns`, groups whose builds gave the very same program share one tally,
 * unless they behave differently all the same.
 */
export function talliesOf(entries: ReadonlyMap<number, Entry[]>, sharesRuns: boolean): Map<number, Tally> {
  const programOf = ([first]: Entry[]) =>
    sharesRuns ? first?.trial.observation.environment?.program : undefined;
  const tallies = new Map<number, Tally>();
  for (const [, same] of groups(entries, ([group, own]) => programOf(own) ?? group)) {
    const all = same.flatMap(([, own]) => own);
    const shared = disagree(all) || isPartlyTestable(all) ? undefined : tallyOf(all);
    for (const [group, own] of same) tallies.set(group, shared ?? tallyOf(own));
  }
  return tallies;
}

/** Whether some of these candidates only fail and others only pass, while none of them does both. */
export function disagree(entries: Entry[]): boolean {
  const { passes, failures } = runsIn(entries);
  return passes > 0 && failures > 0 && !showsFlakiness(entries);
}

/** Whether some of these candidates have given evidence and others have not. */
export function isPartlyTestable(entries: Entry[]): boolean {
  const testable = new Set(entries.filter(({ trial }) => isEvidence(trial)).map(({ position }) => position));
  return testable.size > 0 && entries.some(({ position }) => !testable.has(position));
}

/** Whether any one candidate has both passed and failed. */
export function showsFlakiness(entries: Entry[]): boolean {
  const faulty = new Set(entries.filter(isFailing).map(({ position }) => position));
  return entries.some(({ position, trial }) => trial.outcome === "pass" && faulty.has(position));
}

export function runsIn(entries: Entry[]): Runs {
  const passes = entries.filter(({ trial }) => trial.outcome === "pass").length;
  return { passes, failures: entries.filter(isFailing).length };
}

/** A single run that failed in another way, and is cheap to repeat, should not widen the answer. */
export function deservesRetry([only, second]: Trial[]): boolean {
  if (!only || second) return false;
  const { stage, ending } = only.observation;
  return only.outcome === "other-failure" && stage === "run" && ending.kind !== "over-limit";
}

function tallyOf(entries: Entry[]): Tally {
  const runs = entries.filter(({ trial }) => trial.observation.stage === "run");
  const isStuck =
    runs.length >= MOST_RUNS_WITHOUT_EVIDENCE &&
    !runs.slice(-MOST_RUNS_WITHOUT_EVIDENCE).some(({ trial }) => isEvidence(trial));
  const repeatSeconds = runs.length === 0 || isStuck ? undefined : runSeconds(runs) + rebuildSeconds(runs);
  return { ...runsIn(entries), repeatSeconds };
}

/** A reused tree soon moves on, and to bring it back takes another build. */
function rebuildSeconds(runs: Entry[]): number {
  return runs.every(isReused) ? (max(runs, ({ trial }) => trial.observation.seconds.build) ?? 0) : 0;
}

/** The other outcomes, and how a note describes them. */
export const NO_EVIDENCE = [
  ["untestable", "could not be tested"],
  ["other-failure", "failed in another way"],
] as const;

export function firstFailureOf(trials: Trial[]): Trial | undefined {
  return trials.find(isFailure);
}

export function rateOf(entries: Entry[]): { failures: number; runs: number } {
  return { failures: entries.filter(isFailing).length, runs: entries.length };
}

export function costsOf(entries: Entry[], hasCachedBuilds: boolean): Evidence["seconds"] {
  const build = mean(entries, ({ trial }) => {
    const { install = 0, setup = 0, build = 0 } = trial.observation.seconds;
    return install + setup + build || undefined;
  });
  return { build: build ?? (hasCachedBuilds ? USUAL_BUILD_SECONDS : 0), run: runSeconds(entries) };
}

function runSeconds(entries: Entry[]): number {
  return Math.max(LEAST_SECONDS, mean(entries, ({ trial }) => trial.observation.seconds.run) ?? 0);
}
