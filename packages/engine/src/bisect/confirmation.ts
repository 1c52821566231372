// The search may rest on skipped commits, shared runs, shortened builds and reused trees. A verdict rests on the runs named here.

import {
  type Advice,
  type Boundary,
  chanceOfLuck,
  differInRate,
  passesToRuleOut,
  type Runs,
} from "@cubisect/search";
import { sort } from "d3-array";
import type { SearchRange } from "../driver/range.ts";
import type { Target } from "../failure/criterion.ts";
import { isFailing } from "../failure/entry.ts";
import { hasMembers, withMoreThanOldest } from "../failure/member.ts";
import { isEvidence } from "../failure/outcome.ts";
import type { Entry } from "../failure/target.ts";
import { isReused } from "./reuse.ts";
import { runsIn } from "./tallies.ts";

/** What has been found so far, and the trials behind it in the order in which they ended. */
export interface Findings {
  range: SearchRange;
  counted: Entry[];
  target: Target;
  advice: Advice;
  certain: boolean;
}

/** The positions that must still be tested. A side that does not behave as the search inferred refutes it. */
export type Confirmation = number[] | "refuted";

/** Passes that fall between failures repeat what the search has shown, so they may be this many times less sure. */
const LOOSER = 5;
/** A side is given up after this many runs in a row without evidence. */
const MOST_MISSES = 5;

/** The trials of this very candidate, built in full and in a clean tree. */
export function ownEntries(counted: Entry[], position: number): Entry[] {
  return counted.filter(
    (entry) => entry.position === position && !entry.trial.observation.stoppedEarly && !isReused(entry),
  );
}

/** Whether this very candidate has passed or failed. */
export function gaveEvidence(counted: Entry[], position: number): boolean {
  return ownEntries(counted, position).some(({ trial }) => isEvidence(trial));
}

/** The very candidates that a boundary lies between. */
export function sidesOf(range: SearchRange, boundary: Boundary): { good: number; bad: number } {
  const { from, to } = range.positionsOf(boundary);
  return boundary.kind === "regression" ? { good: from, bad: to } : { good: to, bad: from };
}

/** The sides of a boundary, and a merge's other parents, that have not been built as themselves yet. */
export function unbuiltSides({ range, counted }: Findings, boundary: Boundary): number[] {
  const { from, to } = range.positionsOf(boundary);
  const parents = boundary.suspects.length === 1 ? range.grouping.history.parentsOf(to) : [];
  // A suspect that gave no evidence in a reused tree may give some in a clean one.
  const reused = counted.filter(
    (entry) => isReused(entry) && boundary.suspects.includes(range.groups.of(entry.position)),
  );
  return [...new Set([from, to, ...parents, ...reused.map(({ position }) => position)])].filter(
    (at) => ownEntries(counted, at).length === 0,
  );
}

/**
 * The bad side must fail, then the good side pass, then the bad side fail again. A failure that comes from the
 * machine or the time of day, whether it starts, stops or happens once, cannot do that.
 */
export function confirmBoundary(findings: Findings, boundary: Boundary): Confirmation {
  const { range, counted, advice, certain } = findings;
  const unbuilt = unbuiltSides(findings, boundary);
  if (unbuilt.length > 0) return unbuilt;

  const { confidence } = range.investigation.request;
  const { good, bad } = sidesOf(range, boundary);
  const [goodOwn, badOwn] = [ownEntries(counted, good), ownEntries(counted, bad)];
  if (isStuck(goodOwn) || isStuck(badOwn)) return "refuted";
  if (!advice.rates && goodOwn.some(isFailing)) return "refuted";
  const failures = badOwn.filter(isFailing);
  const [first, last] = [failures[0], failures.at(-1)];
  const mayBeLuck = (passes: number, chance: number) => chanceOfLuck(passes, boundary.runs) > chance;
  if (!first || !last)
    return !certain && mayBeLuck(runsIn(badOwn).passes, 1 - confidence) ? [bad] : "refuted";
  // The result of a build is cached, so there is nothing to repeat.
  if (certain) return [];

  const isBefore = (a: Entry, b: Entry) =>
    a.trial.number < b.trial.number && counted.indexOf(a) < counted.indexOf(b);
  // A pass from before the job's first failure may only show that the machine was still well.
  const start = counted.find(isFailing) ?? first;
  const goodRuns = goodOwn.filter((entry) => isBefore(start, entry));
  const badRuns = runsIn(badOwn);
  const showsGood = (entries: Entry[]) => {
    const runs = runsIn(entries);
    const differs = advice.rates
      ? differInRate(runs, badRuns)
      : !mayBeLuck(runs.passes, LOOSER * (1 - confidence));
    return differs && entries.some((entry) => entry.trial.outcome === "pass" && isBefore(first, entry));
  };
  if (showsGood(goodRuns.filter((entry) => isBefore(entry, last)))) return [];
  if (showsGood(goodRuns)) return [bad];
  return advice.rates && badOwn.length < goodRuns.length ? [bad] : [good];
}

/** Before every candidate is said to fail, each end must have failed twice. */
export function confirmEnds({ counted, advice: { ends, ruledOut }, certain }: Findings): number[] {
  if (certain || !ends || ruledOut !== undefined) return [];
  return [...new Set([ends.older, ends.newer])].filter((at) => {
    const own = ownEntries(counted, at);
    return own.filter(isFailing).length === 1 && !isStuck(own);
  });
}

/** The good side of a change is rerun until it is shown not to fail this often, within these seconds of runs. */
export const BACKGROUND_RATE = 0.1;
const SECONDS = { flaky: 300, steady: 5 };

/**
 * The good side may fail too, only less often. That is worth many runs if the failure is flaky. If it seems steady,
 * it is checked only where trials need no build and runs take next to no time.
 */
export function backgroundChecks(
  { range, counted, advice, certain }: Findings,
  boundary: Boundary,
  seconds: { build: number; run: number },
): number[] {
  if (certain || advice.rates) return [];
  const { request, parallel } = range.investigation;
  const { good } = sidesOf(range, boundary);
  const own = ownEntries(counted, good);
  const enough = passesToRuleOut(BACKGROUND_RATE, request.confidence);
  const isQuick = seconds.build === 0 && enough * seconds.run <= SECONDS.steady;
  const affordable = isFlaky(boundary.runs) ? SECONDS.flaky / seconds.run : isQuick ? enough : 0;
  const missing = isStuck(own) ? 0 : Math.floor(Math.min(enough, affordable)) - runsIn(own).passes;
  return Array.from({ length: Math.min(missing, parallel) }, () => good);
}

/**
 * Where every candidate fails, a flaky failure may have begun beside the steady one. If a run has shown more than
 * the old end does, or other tests pass, the new end is rerun until that is ruled out.
 */
export function secondFailureChecks(
  { range, counted, advice: { ends }, certain, target }: Findings,
  seconds: { run: number },
): number[] {
  if (certain || !ends || !hasMembers(range.investigation.request)) return [];
  const { symptom, example, usual } = target;
  const hasOtherTests =
    symptom?.test &&
    example?.tests?.some(
      ({ passed, failed, counts }) => passed.length > 0 || (counts && counts.ran > failed.length),
    );
  const inOrder = sort(counted.filter(isFailing), ({ position }) => position);
  if (!hasOtherTests && withMoreThanOldest(inOrder, usual).length === 0) return [];
  const { request, parallel } = range.investigation;
  const own = ownEntries(counted, ends.newer);
  const enough = Math.min(passesToRuleOut(BACKGROUND_RATE, request.confidence), SECONDS.flaky / seconds.run);
  const missing = isStuck(own) ? 0 : Math.floor(enough) - own.length;
  return Array.from({ length: Math.min(missing, parallel) }, () => ends.newer);
}

export function isFlaky({ passes }: Runs): boolean {
  return passes > 0;
}

/** Whether more trials of a candidate are unlikely to give evidence. */
export function isStuck(own: Entry[]): boolean {
  const misses = own.length - 1 - own.findLastIndex(({ trial }) => isEvidence(trial));
  return misses >= MOST_MISSES || (misses > 0 && own.every(({ trial }) => trial.observation.stage !== "run"));
}
