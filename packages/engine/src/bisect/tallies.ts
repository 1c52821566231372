import type { JobRequest, Trial } from "@cubisect/model";
import type { Evidence, Tally } from "@cubisect/search";
import { groups, mean, sum } from "d3-array";
import type { Entry } from "../failure/target.ts";

/** No trial is quicker than starting its sandbox. */
const LEAST_SECONDS = 0.05;
/** The assumed cost of a build, as long as every build has come from the cache. */
const USUAL_BUILD_SECONDS = 10;
/** After this many runs in a row that gave no evidence, another is not worth trying. */
const MOST_RUNS_WITHOUT_EVIDENCE = 5;

/** Adds up each group's trials. Groups whose builds gave the very same program share one tally. */
export function talliesOf(request: JobRequest, entries: ReadonlyMap<number, Entry[]>): Map<number, Tally> {
  // A pattern may match the build's output, which can differ even where the program does not.
  const programOf = ([first]: Entry[]) =>
    request.match ? undefined : first?.trial.observation.environment?.program;
  const tallies = new Map<number, Tally>();
  for (const [, same] of groups(entries, ([group, own]) => programOf(own) ?? group)) {
    const tally = tallyOf(same.flatMap(([, own]) => own));
    for (const [group] of same) tallies.set(group, tally);
  }
  return tallies;
}

function tallyOf(entries: Entry[]): Tally {
  const count = (outcome: Trial["outcome"]) => sum(entries, ({ trial }) => Number(trial.outcome === outcome));
  const runs = entries.filter(({ trial }) => trial.observation.stage === "run");
  const isStuck =
    runs.length >= MOST_RUNS_WITHOUT_EVIDENCE &&
    !runs.slice(-MOST_RUNS_WITHOUT_EVIDENCE).some(({ trial }) => isEvidence(trial));
  const repeatSeconds = runs.length === 0 || isStuck ? undefined : runSeconds(runs);
  return { passes: count("pass"), failures: count("fail"), repeatSeconds };
}

export function isEvidence({ outcome }: Pick<Trial, "outcome">): boolean {
  return outcome === "pass" || outcome === "fail";
}

/** The other outcomes, and how a note describes them. */
export const NO_EVIDENCE = [
  ["untestable", "could not be tested"],
  ["other-failure", "failed in another way"],
] as const;

export function firstFailureOf(trials: Trial[]): Trial | undefined {
  return trials.find(({ outcome }) => outcome === "fail");
}

export function rateOf(entries: Entry[]): { failures: number; runs: number } {
  return { failures: entries.filter(({ trial }) => trial.outcome === "fail").length, runs: entries.length };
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
