import { type Axis, type Conclusion, type Matrix, type Plan, required, shortName } from "@cubisect/model";
import { mainPath } from "@cubisect/search";
import { formatAmount, metricSummary, plural, sentence } from "@cubisect/wording";
import { greatest, least, max } from "d3-array";
import { overallKind } from "../driver/changes.ts";
import { historyOf } from "../driver/groups.ts";
import type { Answer } from "../failure/criterion.ts";
import type { Investigation } from "../investigation.ts";
import { type Cell, cellsOf, distinctChanges, isOrdered, linesAlong, matrixOf } from "../sweep/cells.ts";
import { inconclusive } from "../wording.ts";
import { findSteps } from "./bisect.ts";
import { measureAll, resultsOf } from "./measure.ts";
import { metricOf } from "./reading.ts";
import { Sampler } from "./sampler.ts";

/** A sweep's main result is its table, so it spends only this many samples on confirming the steps of a line. */
const SAMPLES = { perCell: 20, fewest: 100 };

/** What the search for steps found along one axis, with the other axes `held`. */
interface LineResult {
  axis: Axis;
  held: string[];
  verdict: Conclusion;
}

/** Measures every combination of the axes' candidates, and names the steps along an axis of versions. */
export async function sweepMetric(investigation: Investigation, plan: Plan): Promise<Answer> {
  const cells = cellsOf(plan);
  const sampler = new Sampler(investigation, (position) => required(cells[position], "A cell"));
  const all = [...cells.keys()];
  await measureAll(sampler, all);
  const lines = await searchLines(sampler, plan.axes, cells);

  const matrix = matrixOf(plan.axes, cells, resultsOf(sampler, all));
  const metric = metricOf(investigation.request).name;
  const table = extremes(metric, matrix, cells.length);
  const measured = (plan.axes.length === 1 ? lines[0]?.verdict : acrossLines(metric, lines, table)) ?? table;
  const verdict = withFailures(investigation, measured, matrix, table);
  const unreached = cells.length - matrix.cells.length;
  if (unreached === 0) return { verdict: { ...verdict, matrix } };

  const note = `${unreached} of ${cells.length} environments were not measured, because ${sampler.stopped}.`;
  const kind = ["never-fails", "no-change"].includes(verdict.kind) ? "inconclusive" : verdict.kind;
  return { verdict: { ...verdict, kind, matrix, notes: [...verdict.notes, note] } };
}

/** Searches the lines of each axis of versions, until one axis has steps. */
async function searchLines(sampler: Sampler, axes: Axis[], cells: Cell[]): Promise<LineResult[]> {
  const results: LineResult[] = [];
  for (const [index, given] of axes.entries()) {
    if (!isOrdered(given) || results.some(({ verdict }) => verdict.changes.length > 0)) continue;
    // Every candidate has been measured, so an open range is searched from its very start.
    const oldEnd = given.oldEnd ?? mainPath(historyOf(given), undefined, given.candidates.length - 1)[0];
    const axis = { ...given, oldEnd };
    for (const { positions, held } of linesAlong(index, cells)) {
      const part = sampler.part(positions);
      const scope = { axis, pins: part.subjectAt(0).selection, level: "axis" } as const;
      const mostSamples = Math.max(SAMPLES.fewest, SAMPLES.perCell * positions.length);
      const verdict = await findSteps(sampler.investigation, scope, { sampler: part, mostSamples });
      sampler.stopped ??= part.stopped;
      results.push({ axis, held, verdict });
    }
  }
  return results;
}

/** Joins the verdicts of a matrix's lines. It gives nothing if no line could be searched. */
function acrossLines(metric: string, lines: LineResult[], table: Conclusion): Conclusion | undefined {
  const doubtful = lines.filter(({ verdict }) => verdict.narrowed);
  const notes = lines.flatMap(({ held, verdict }) =>
    [...(verdict.narrowed ? [verdict.summary] : []), ...verdict.notes].map(
      (note) => `With ${nameOf(held)}: ${note}`,
    ),
  );
  const axis = lines.find(({ verdict }) => verdict.changes.length > 0)?.axis;
  if (axis) {
    const own = lines.filter((line) => line.axis === axis);
    const changes = distinctChanges(
      axis,
      own.flatMap(({ verdict }) => verdict.changes),
    );
    // The size of a step is that of one line, so the summary says which.
    const summary = metricSummary(metric, axis, changes, (change) => {
      const line = required(
        own.find(({ verdict }) => verdict.changes.includes(change)),
        "The line of a step",
      );
      return ` with ${nameOf(line.held)}`;
    });
    const also = own.flatMap(({ held, verdict }) =>
      verdict.changes.some((change) => !changes.includes(change))
        ? `With ${nameOf(held)}: ${verdict.summary}`
        : [],
    );
    return { kind: overallKind(changes), summary, changes, notes: [...also, ...notes] };
  }
  const [doubt] = doubtful;
  if (doubt) return { ...doubt.verdict, notes };
  const ruledOut = max(lines, ({ verdict }) => verdict.ruledOut);
  if (ruledOut === undefined) return undefined;
  const summary = continued(table, "and no step was found from one version to the next");
  return { kind: "no-change", summary, changes: [], ruledOut, notes };
}

/** Adds the cells in which a trial failed, crashed or went over the time limit. */
function withFailures(
  { trials }: Investigation,
  verdict: Conclusion,
  matrix: Matrix,
  table: Conclusion,
): Conclusion {
  const failures = trials.filter(({ outcome }) => outcome === "fail" || outcome === "other-failure");
  const [first] = failures;
  if (!first || !matrix.cells.some(({ value }) => value !== undefined)) return verdict;
  const { size } = new Set(failures.map(({ candidate }) => candidate));
  const example = `${size > 1 ? "such as " : ""}${nameOf(first.candidate.split(" "), " ")}`;
  const clause = `it fails in ${plural(size, "environment")} (${example}): ${first.reason}`;
  const summary = continued(
    verdict.changes.length > 0 || verdict.narrowed ? verdict : table,
    `and ${clause}`,
  );
  if (verdict.changes.length > 0 || verdict.narrowed) return { ...verdict, summary };
  return { kind: "mixed", summary, changes: [], notes: verdict.notes };
}

function extremes(metric: string, { cells }: Matrix, total: number): Conclusion {
  const valued = cells.flatMap(({ at, value, unit }) => (value === undefined ? [] : [{ at, value, unit }]));
  const [lowest, highest] = [least(valued, ({ value }) => value), greatest(valued, ({ value }) => value)];
  if (!lowest || !highest) {
    return inconclusive(`${metric} could not be measured: ${cells.at(-1)?.reason ?? "no trial ended"}`);
  }
  const [low, high] = [lowest, highest].map(
    ({ at, value, unit }) => `${formatAmount(value, metric, unit)} (${nameOf(at)})`,
  );
  const span =
    lowest.value === highest.value
      ? `is ${formatAmount(lowest.value, metric, lowest.unit)}`
      : `runs from ${low} to ${high}`;
  const summary = sentence(`${metric} ${span}, in ${valued.length} of ${total} environments`);
  const kind = valued.length === 1 && total > 1 ? "inconclusive" : "never-fails";
  return { kind, summary, changes: [], notes: [] };
}

function nameOf(candidates: string[], separator = ", "): string {
  return candidates.map((id) => shortName(id) || "no flags").join(separator);
}

function continued({ summary }: Conclusion, clause: string): string {
  return sentence(`${summary.replace(/\.$/, "")}, ${clause}`);
}
