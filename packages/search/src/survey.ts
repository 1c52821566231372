import type { Ends } from "./ends.ts";
import { type Evidence, withoutEvidence } from "./evidence.ts";
import { probesOutside } from "./gaps.ts";
import type { History } from "./history.ts";
import { memoized } from "./memoized.ts";
import { passesToRuleOut } from "./rate.ts";

/** How many evenly spread candidates are tested before a range is said to hold no change. */
export const SURVEY_SIZE = 16;
/** A verdict that nothing fails must rule out this failure rate, unless that takes longer than these seconds. */
const RATE_TO_RULE_OUT = 0.1;
const SECONDS_TO_RULE_OUT = 300;

/** The candidates still to test when both ends agree, because a bug may come and go between them. */
export function survey(evidence: Evidence, ends: Ends): number[] {
  const points = spread(evidence, ends.line[0] ?? evidence.newEnd);
  // A candidate that was tested for another reason stands in for a point near it.
  const reach = (Math.max(...points) - Math.min(...points)) / (SURVEY_SIZE - 1) / 2;
  const tested = [...evidence.tallies.keys()].filter((at) => !points.includes(at));
  const isCovered = (point: number) => tested.some((at) => Math.abs(at - point) < reach);
  const untested = [...points.filter((point) => !isCovered(point)), ...outsideEnds(evidence, ends)];
  return [...new Set(untested)].filter((at) => !evidence.tallies.has(at));
}

/** Reruns of passing ends, in case the failure is flaky, for as long as they cost less than new builds would. */
export function cheapReruns(evidence: Evidence, ends: number[]): number[] {
  const { build, run } = evidence.seconds;
  return reruns(evidence, ends, Math.max(3, (2 * build) / run));
}

/** Reruns of clean ends, up to `most` runs each and no more than it takes to rule out a flaky failure. */
export function reruns(evidence: Evidence, ends: number[], most = Number.POSITIVE_INFINITY): number[] {
  const { tallies, parallel, confidence } = evidence;
  const enough = Math.min(most, passesToRuleOut(RATE_TO_RULE_OUT, confidence));
  const wanted = ends.flatMap((at) => {
    const tally = tallies.get(at);
    if (tally?.repeatSeconds === undefined) return [];
    const { passes, repeatSeconds } = tally;
    const missing = Math.ceil(Math.min(enough, SECONDS_TO_RULE_OUT / repeatSeconds) - passes);
    return Array.from({ length: Math.min(missing, parallel) }, (_, more) => ({ at, run: passes + more }));
  });
  return wanted.sort((a, b) => a.run - b.run).map(({ at }) => at);
}

/** Evenly spread candidates, or all. The middle comes first, so that a budget cut short still covers the range. */
function spread({ history, newEnd }: Evidence, oldEnd: number): number[] {
  return memoized(history, "spread", [oldEnd, newEnd], () => {
    const inside = [oldEnd];
    const isInside = insideOf(history, oldEnd, newEnd);
    for (let at = 0; at <= newEnd; at++) if (isInside(at)) inside.push(at);
    const count = Math.min(SURVEY_SIZE, inside.length);
    const coarseness = (step: number) => step & -step;
    return Array.from({ length: count }, (_, step) => step)
      .sort((a, b) => coarseness(b) - coarseness(a))
      .map((step) => inside[Math.round((step * (inside.length - 1)) / Math.max(1, count - 1))] ?? oldEnd);
  });
}

/**
 * A filter for the candidates on a path from `older` to `newer`, or if there is none, those only `newer`
 * contains.
 */
export function insideOf(history: History, older: number, newer: number): (at: number) => boolean {
  const [before, upTo] = [history.ancestors(older), history.ancestors(newer)];
  const after = upTo[older] ? history.descendants(older) : upTo;
  return (at) => at <= newer && upTo[at] === 1 && after[at] === 1 && (at > older || before[at] === 0);
}

function outsideEnds(evidence: Evidence, { line, older, newer }: Ends): number[] {
  if (older === undefined || newer === undefined) return [];
  const gaps = withoutEvidence(evidence)
    .map((at) => line.indexOf(at))
    .filter((index) => index >= 0);
  const indexes = probesOutside(gaps, line.indexOf(older), line.lastIndexOf(newer));
  return indexes.flatMap((index) => line[index] ?? []);
}
