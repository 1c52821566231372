import {
  type Axis,
  type ChangeFinding,
  type DetectedChange,
  type Outcome,
  required,
  suspectsAt,
  type Trial,
} from "@cubisect/model";
import { chanceOfLuck } from "@cubisect/search";
import { counted } from "@cubisect/wording";
import { changeBetween } from "../driver/changes.ts";
import { isCertain, type Target } from "../failure/criterion.ts";
import { isEvidence, isFailure } from "../failure/outcome.ts";
import { type Cell, distinctChanges, isOrdered, type Line, linesAlong } from "./cells.ts";
import { transitionsAlong } from "./transitions.ts";

/** What a pass/fail sweep has seen so far. */
export interface SweepEvidence {
  axes: Axis[];
  cells: Cell[];
  trialsOf(position: number): Trial[];
  target: Target;
}

export interface SweepChange extends DetectedChange {
  /** The positions of the cells on its two sides. */
  cells: [number, number];
  /** Whether the failure is certain, or showed more than once. */
  isRepeatable: boolean;
}

/** A cell has the first of these outcomes that any of its trials had. */
const PRECEDENCE: Outcome[] = ["fail", "pass", "other-failure", "untestable"];

/** The trial that gives a cell its outcome. */
export function decidingTrial(trials: Trial[]): Trial | undefined {
  return PRECEDENCE.flatMap((outcome) => trials.filter((trial) => trial.outcome === outcome))[0];
}

/** The changes along the first axis of versions that has any. */
export function changesOf(sweep: SweepEvidence): SweepChange[] {
  for (const [index, axis] of sweep.axes.entries()) {
    if (!isOrdered(axis)) continue;
    const changes = linesAlong(index, sweep.cells).flatMap((line) => changesAlong(sweep, axis, line));
    if (changes.length > 0) return distinctChanges(axis, changes);
  }
  return [];
}

function changesAlong({ cells, trialsOf, target }: SweepEvidence, axis: Axis, line: Line): SweepChange[] {
  const deciding = line.positions.map((position) => decidingTrial(trialsOf(position)));
  const failing = deciding.map((trial) => (trial && isEvidence(trial) ? isFailure(trial) : undefined));
  const count = (outcome: Outcome, positions: number[]) =>
    positions.flatMap(trialsOf).filter((trial) => trial.outcome === outcome).length;
  const failingCells = line.positions.filter((_, at) => failing[at]);
  const faulty = { failures: count("fail", failingCells), passes: count("pass", failingCells) };
  const cellAt = (at: number) => required(line.positions[at], "A cell of the line");
  const subjectAt = (at: number) => ({
    ...required(cells[cellAt(at)], "A cell"),
    candidate: required(axis.candidates[at], "A candidate").id,
  });

  return transitionsAlong(axis, failing).map(({ kind, from, to, suspects }) => {
    const findings: ChangeFinding[] = [
      { kind: "rate", failures: faulty.failures, runs: faulty.failures + faulty.passes },
    ];
    const gap = suspects.filter((at) => failing[at] === undefined);
    const [example] = gap.flatMap((at) => deciding[at] ?? []);
    if (example) {
      const reason = `${counted(axis, gap.length)} gave no evidence (${example.reason?.replace(/\.$/, "")}).`;
      findings.push({ kind: "several-suspects", reason });
    }
    // A failure is proof, so the change is misplaced only if its passing side passed by luck.
    const passes = count("pass", [cellAt(kind === "regression" ? from : to)]);
    return {
      kind,
      ...changeBetween(subjectAt(from), subjectAt(to), suspectsAt(axis, suspects)),
      confidence: isCertain(target) ? 1 : 1 - chanceOfLuck(passes, faulty),
      findings,
      cells: [cellAt(from), cellAt(to)],
      isRepeatable: isCertain(target) || faulty.failures > 1,
    };
  });
}

/** Whether the trials bear a change out at this confidence. */
export function isProven(change: SweepChange, confidence: number): boolean {
  return change.isRepeatable && change.confidence >= confidence;
}
