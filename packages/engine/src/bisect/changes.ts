import { type ChangeFinding, type DetectedChange, shortName, suspectsAt } from "@cubisect/model";
import type { Boundary } from "@cubisect/search";
import { counted } from "@cubisect/wording";
import { extent, range as positionsFrom } from "d3-array";
import { isEvidence } from "../failure/outcome.ts";
import type { FailureState } from "./question.ts";
import { NO_EVIDENCE } from "./tallies.ts";

export function changeOf(state: FailureState, boundary: Boundary): DetectedChange {
  const { kind, confidence, runs, suspects } = boundary;
  const { failures, passes } = runs;
  const low = state.advice.rates?.low;
  const background = low && { failures: low.failures, runs: low.failures + low.passes };
  const findings: ChangeFinding[] = [{ kind: "rate", failures, runs: failures + passes, background }];
  if (suspects.length > 1) findings.push({ kind: "several-suspects", reason: whySeveral(state, suspects) });
  return { kind, ...state.range.locate(boundary), confidence, findings };
}

function whySeveral({ range: { axis }, trialsOf }: FailureState, suspects: number[]): string {
  const withoutEvidence = suspects
    .map(trialsOf)
    .flatMap((all) => (all.some(isEvidence) ? [] : all.slice(0, 1)));
  const reasons = NO_EVIDENCE.flatMap(([outcome, what]) => {
    const [first, ...more] = withoutEvidence.filter((trial) => trial.outcome === outcome);
    if (!first) return [];
    const who = more.length > 0 ? counted(axis, more.length + 1) : shortName(first.candidate);
    return `${who} ${what} (${first.reason?.replace(/\.$/, "")})`;
  });
  const untried = suspects.filter((group) => trialsOf(group).length === 0).length;
  if (untried > 0) reasons.push(`the ${untried} among them were not tried`);
  return `${reasons.join("; ")}.`;
}

/** The stretch that holds the first unproven change, at the job's confidence. */
export function narrowedOf({ range, advice, evidence }: FailureState) {
  const { oldEnd = 0 } = range.axis;
  const likely: number[][] = [];
  let left = evidence.confidence;
  for (const { members, probability } of (advice.open[0] ?? advice.posteriors[0])?.hypotheses ?? []) {
    if (left > 0) likely.push(Array.from(members, range.groups.first));
    left -= probability;
  }
  const positions = likely.flat();
  const [first, last] = extent(positions);
  const [from, to, suspects] =
    first === undefined
      ? [oldEnd, range.newEnd, positionsFrom(oldEnd + 1, range.newEnd + 1)]
      : [range.grouping.history.firstParentOf(first) ?? oldEnd, last, positions];
  return { from: range.idOf(from), to: range.idOf(to), candidates: suspectsAt(range.axis, suspects).length };
}
