import { type ChangeFinding, type DetectedChange, unitOf } from "@cubisect/model";
import { candidatesBetween, isMergeInto } from "@cubisect/search";
import type { SearchRange } from "../driver/range.ts";
import { movedKernels } from "./kernels.ts";
import { type RangeStep, riseOf } from "./question.ts";
import { metricOf } from "./reading.ts";
import type { Sampler } from "./sampler.ts";

export function changeOf(range: SearchRange, sampler: Sampler, step: RangeStep): DetectedChange {
  const { request } = range.investigation;
  const { history } = range.groups;
  const between = groupsOf(range, step);
  const { from, to } = between;
  const givenUp = between.suspects
    .map((group) => sampler.givenUp(range.representativeOf(group)))
    .find(Boolean);
  const isBranchCleared = isMergeInto(history, from, to) && !givenUp;
  const suspects = isBranchCleared ? [to] : between.suspects;

  let reason = "The noise hides which of them it is.";
  if (step.drift) reason = "The metric moves little by little over them.";
  else if (!history.contains(to, from)) {
    reason = "The old end is on a branch of its own, and the new end lacks those commits.";
  } else if (givenUp) reason = `Some of them give no value: ${givenUp.reason}`;

  const kernels = movedKernels(request, sampler.trialsOf(step.from), sampler.trialsOf(step.to));
  const unit = unitOf(metricOf(request).name, sampler.trialsOf(step.to));
  const findings: ChangeFinding[] = [sizeOf(step, unit), { kind: "kernels", kernels }];
  if (suspects.length > 1) findings.push({ kind: "several-suspects", reason });
  if (step.drift) findings.push({ kind: "drift" });
  return {
    kind: riseOf(step) > 0 === request.higherIsBetter ? "fix" : "regression",
    ...range.locate({ from, to, suspects }),
    confidence: step.confidence,
    findings,
  };
}

/** The groups on the two sides of a step, and all that could have caused it. */
export function groupsOf({ groups }: SearchRange, step: RangeStep) {
  const [from, to] = [groups.of(step.from), groups.of(step.to)];
  return { from, to, suspects: candidatesBetween(groups.history, from, to) };
}

function sizeOf({ levels, interval }: RangeStep, unit: string | undefined): ChangeFinding {
  if (!Number.isFinite(levels.from) || !Number.isFinite(levels.to)) return { kind: "time-limit" };
  const [from, to] = [rounded(levels.from), rounded(levels.to)];
  if (from === 0) return { kind: "step", levels: { from, to }, unit, ratio: null };
  const [a, b] = [rounded(interval[0] / from), rounded(interval[1] / from)];
  return {
    kind: "step",
    levels: { from, to },
    unit,
    ratio: to / from,
    interval: [Math.min(a, b), Math.max(a, b)],
  };
}

/** Drops the last digits, which the logarithmic scale disturbs, so that 88 bytes stay 88. */
export function rounded(value: number): number {
  return Number(value.toPrecision(10));
}
