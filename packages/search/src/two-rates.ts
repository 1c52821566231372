import { canRepeat, type Evidence, hasFailed, type Runs, runsOf } from "./evidence.ts";

/**
 * This many failures in a row at one end, with this many passes of faulty candidates, suggest two failure rates.
 */
const [FAILURES, PASSES] = [40, 2];

/**
 * A flaky failure may have a second cause that makes it fail every time, and then no culprit can be trusted. An
 * end that has only ever failed is therefore rerun until it passes or clearly differs from the others.
 */
export function compareRates(
  evidence: Evidence,
  faulty: Runs,
  ends: number[],
): { unsettled: number[]; alwaysFailingEnd?: number } {
  if (faulty.passes < PASSES) return { unsettled: [] };
  const neverPassed = ends.filter((at) => hasFailed(evidence, at) && runsOf(evidence, [at]).passes === 0);
  const alwaysFailingEnd = neverPassed.find((at) => runsOf(evidence, [at]).failures >= FAILURES);
  return { unsettled: neverPassed.filter((at) => canRepeat(evidence, at)), alwaysFailingEnd };
}
