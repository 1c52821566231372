import { type Conclusion, type Matrix, type Plan, required, shortName } from "@cubisect/model";
import { formatAmount, sentence } from "@cubisect/wording";
import { greatest, least } from "d3-array";
import type { Answer } from "../failure/criterion.ts";
import type { Investigation } from "../investigation.ts";
import { cellsOf, isOrdered, matrixOf } from "../sweep/cells.ts";
import { inconclusive } from "../wording.ts";
import { findSteps } from "./bisect.ts";
import { measureAll, resultsOf } from "./measure.ts";
import { metricOf } from "./reading.ts";
import { Sampler } from "./sampler.ts";

/** A sweep's main result is its table, so it spends only this many samples on confirming steps. */
const SAMPLES = { perCell: 20, fewest: 100 };

/** Measures every combination of the axes' candidates. Along a single axis of versions it also names the steps. */
export async function sweepMetric(investigation: Investigation, plan: Plan): Promise<Answer> {
  const cells = cellsOf(plan);
  const sampler = new Sampler(investigation, (position) => required(cells[position], "A cell"));
  const all = [...cells.keys()];
  await measureAll(sampler, all);

  const [axis, ...otherAxes] = plan.axes;
  let steps: Conclusion | undefined;
  if (axis && otherAxes.length === 0 && isOrdered(axis)) {
    const mostSamples = Math.max(SAMPLES.fewest, SAMPLES.perCell * cells.length);
    steps = await findSteps(
      investigation,
      { axis, pins: plan.pins, level: "axis" },
      { sampler, mostSamples },
    );
  }

  const matrix = matrixOf(plan.axes, cells, resultsOf(sampler, all));
  const verdict = steps ?? extremes(metricOf(investigation.request).name, matrix);
  const unreached = cells.length - matrix.cells.length;
  if (unreached > 0) {
    verdict.notes.push(
      `${unreached} of ${cells.length} environments were not measured, because ${sampler.stopped}.`,
    );
  }
  return { verdict: { ...verdict, matrix } };
}

function extremes(metric: string, { cells }: Matrix): Conclusion {
  const valued = cells.flatMap(({ at, value }) => (value === undefined ? [] : [{ at, value }]));
  const [lowest, highest] = [least(valued, ({ value }) => value), greatest(valued, ({ value }) => value)];
  if (!lowest || !highest) {
    return inconclusive(`${metric} could not be measured: ${cells.at(-1)?.reason ?? "no trial ended"}`);
  }
  const [low, high] = [lowest, highest].map(
    ({ at, value }) => `${formatAmount(value, metric)} (${at.map(shortName).join(", ")})`,
  );
  const span =
    lowest.value === highest.value
      ? `is ${formatAmount(lowest.value, metric)}`
      : `runs from ${low} to ${high}`;
  const summary = sentence(`${metric} ${span}, in ${valued.length} of ${cells.length} environments`);
  return { kind: "never-fails", summary, changes: [], notes: [] };
}
