import type { History } from "./history.ts";

/** What the trials of one candidate showed. With no pass and no failure, the candidate gave no evidence. */
export interface Tally {
  passes: number;
  failures: number;
  /** What one more trial would cost. It is absent if repeating cannot change the result, as for a cached build. */
  repeatSeconds?: number;
}

/** The whole input of the pass/fail search, which keeps no state, so the order of trials never matters. */
export interface Evidence {
  history: History;
  /** It is absent if the range is open. */
  oldEnd?: number;
  newEnd: number;
  /** A tally for each tested candidate. Candidates that build the same program share one object. */
  tallies: ReadonlyMap<number, Tally>;
  /** The candidates of the trials under way, once for each. */
  pending: readonly number[];
  /** The candidates whose build is cached. */
  built: ReadonlySet<number>;
  /** Where builds differ in cost: the share of a whole build that this candidate would take. */
  costOf?: (at: number) => number;
  /** The failure needs no run, so a candidate that has it shows it every time. */
  certain: boolean;
  /** What a typical build, and a typical run, costs. */
  seconds: { build: number; run: number };
  /** How many trials can be under way at once. */
  parallel: number;
  confidence: number;
}

export function hasEvidence(tally: Tally | undefined): tally is Tally {
  return tally !== undefined && tally.passes + tally.failures > 0;
}

export function gaveNoEvidence({ tallies }: Evidence, at: number): boolean {
  return tallies.has(at) && !hasEvidence(tallies.get(at));
}

export function withoutEvidence(evidence: Evidence): number[] {
  return [...evidence.tallies.keys()].filter((at) => gaveNoEvidence(evidence, at));
}

export function hasFailed({ tallies }: Evidence, at: number): boolean {
  return (tallies.get(at)?.failures ?? 0) > 0;
}

export function canRepeat({ tallies }: Evidence, at: number): boolean {
  return tallies.get(at)?.repeatSeconds !== undefined;
}

export interface Runs {
  passes: number;
  failures: number;
}

/** The runs of these candidates together. A shared tally counts once. */
export function runsOf({ tallies }: Evidence, candidates: number[]): Runs {
  const runs = { passes: 0, failures: 0 };
  for (const tally of new Set(candidates.map((at) => tallies.get(at)))) {
    if (!tally) continue;
    runs.passes += tally.passes;
    runs.failures += tally.failures;
  }
  return runs;
}

/** The runs of all candidates that have ever failed. */
export function faultyRuns(evidence: Evidence): Runs {
  const faulty = [...evidence.tallies.keys()].filter((at) => hasFailed(evidence, at));
  return runsOf(evidence, faulty);
}
