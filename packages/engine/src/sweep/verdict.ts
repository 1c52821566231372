import {
  type Axis,
  type Conclusion,
  type DetectedChange,
  type JobRequest,
  type Outcome,
  required,
} from "@cubisect/model";
import { failing, howOften, plural, sentence } from "@cubisect/wording";
import { isEvidence, NO_EVIDENCE, rateOf } from "../bisect/tallies.ts";
import { changeBetween, overallKind } from "../driver/changes.ts";
import { historyOf } from "../driver/groups.ts";
import { failureOf, type Target } from "../failure/criterion.ts";
import { type Entry, unrepeatableOutput } from "../failure/target.ts";
import { inconclusive, unsteadyOutput } from "../wording.ts";
import { type Cell, type CellResult, isOrdered, matrixOf } from "./cells.ts";
import { describeConditions } from "./conditions.ts";

export interface SweepResult {
  request: JobRequest;
  axes: Axis[];
  cells: Cell[];
  entries: Entry[];
  target: Target;
  /** The budget that ended the sweep early. */
  spent?: string;
}

type JudgedCell = Cell & CellResult;

/** A cell has the first of these outcomes that any of its trials had. */
const PRECEDENCE: Outcome[] = ["fail", "pass", "other-failure", "untestable"];

export function verdictOf(sweep: SweepResult): Conclusion {
  const { axes, cells, target } = sweep;
  const results = cells.map((_, position) => {
    const trials = sweep.entries.filter((entry) => entry.position === position).map(({ trial }) => trial);
    const [first] = PRECEDENCE.flatMap((outcome) => trials.filter((trial) => trial.outcome === outcome));
    return first && { outcome: first.outcome, reason: first.reason, samples: trials.length };
  });
  const judged = cells.flatMap((cell, at) => (results[at] ? { ...cell, ...results[at] } : []));
  const matrix = matrixOf(axes, cells, results);
  const rate = rateOf(sweep.entries.filter(({ position }) => results[position]?.outcome === "fail"));
  return { ...conclude(sweep, judged, rate), failure: failureOf(target), matrix, notes: notesOf(judged) };
}

function conclude(
  { request, axes, cells, entries, target, spent }: SweepResult,
  judged: JudgedCell[],
  rate: Conclusion["rate"],
): Omit<Conclusion, "notes"> {
  const unsteady = unrepeatableOutput(entries, target);
  if (unsteady) return unsteadyOutput(unsteady.trial.candidate);
  const pointsThat = (outcome: Outcome) =>
    judged.filter((cell) => cell.outcome === outcome).map(({ at }) => at);
  const [failed, passed] = [pointsThat("fail"), pointsThat("pass")];
  const tested = plural(failed.length + passed.length, "environment");
  if (spent) {
    return inconclusive(
      `The sweep ran out of ${spent}, with ${judged.length} of ${plural(cells.length, "environment")} tested and ${failed.length} failing`,
    );
  }
  const lastFailed = failed.at(-1);
  if (!lastFailed) {
    if (passed.length === 0)
      return inconclusive(`No environment gave any evidence: ${judged.at(-1)?.reason}`);
    const does = request.outputChanges ? "prints the same" : "passed one trial";
    return { kind: "never-fails", summary: sentence(`It ${does} in each of ${tested}`), changes: [] };
  }

  const failure = failureOf(target);
  const failsWhere = (where: string) =>
    sentence(`It ${failing(failure)}${howOften(rate)} ${where}: ${failure?.message}`);
  if (passed.length === 0)
    return { kind: "always-fails", summary: failsWhere(`in each of ${tested}`), changes: [], rate };
  const conditions = describeConditions(axes, failed, passed);
  const summary = failsWhere(
    conditions ? `only ${conditions}` : `in ${failed.length} of ${tested}, in no simple pattern`,
  );
  // The changes are those of the first axis that has any, with the other axes held at the last failing cell.
  const changes = axes
    .map((axis, index) => {
      const line = judged.filter(({ at }) =>
        at.every((id, other) => other === index || id === lastFailed[other]),
      );
      return isOrdered(axis) ? changesAlong(axis, line, request.confidence) : [];
    })
    .find(({ length }) => length > 0);
  return { kind: changes ? overallKind(changes) : "no-change", summary, changes: changes ?? [] };
}

/** `line` has one cell for each candidate of the axis. */
function changesAlong(axis: Axis, line: JudgedCell[], confidence: number): DetectedChange[] {
  const history = historyOf(axis);
  const subjectAt = (at: number) => ({
    ...required(line[at], "A cell"),
    candidate: required(axis.candidates[at], "A candidate").id,
  });
  return line.flatMap((cell, at) => {
    if (!isEvidence(cell) || history.parentsOf(at).some((parent) => line[parent]?.outcome === cell.outcome))
      return [];
    const suspects = [at];
    let from = history.firstParentOf(at);
    for (; from !== undefined && !isEvidence(subjectAt(from)); from = history.firstParentOf(from))
      suspects.unshift(from);
    if (from === undefined || subjectAt(from).outcome === cell.outcome) return [];
    const location = changeBetween(subjectAt(from), subjectAt(at), suspects.map(subjectAt));
    return { kind: cell.outcome === "fail" ? "regression" : "fix", ...location, confidence, findings: [] };
  });
}

function notesOf(cells: JudgedCell[]): string[] {
  return NO_EVIDENCE.flatMap(([outcome, what]) => {
    const [first, ...others] = cells.filter((cell) => cell.outcome === outcome);
    return first ? sentence(`${plural(1 + others.length, "environment")} ${what}: ${first.reason}`) : [];
  });
}
