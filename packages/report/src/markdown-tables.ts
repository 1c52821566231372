import { type Job, type Level, type Matrix, type Outcome, shortName, unitOf } from "@cubisect/model";
import {
  type CandidateResult,
  COMPARISON_COLUMNS,
  type ComparisonRow,
  candidateResults,
  formatMetric,
} from "@cubisect/wording";
import { code, folded, plain, table } from "./markdown-text.ts";

const MAX_ROWS = 60;

const OUTCOMES: Record<Outcome, string> = {
  pass: "✅ pass",
  fail: "❌ fail",
  "other-failure": "⚠️ another failure",
  untestable: "➖ untestable",
};

const LEVELS: [Level, string][] = [
  ["axis", "Versions tested"],
  ["commit", "Commits tested"],
];

/** A sweep's result: one row for each combination. */
export function matrixTable({ axes, cells }: Matrix, metric: string | undefined): string {
  return shortened(
    [...axes.map(({ name }) => plain(name, 60)), "Result", "Why"],
    mostTelling(cells).map(({ at, outcome, reason, value, unit }) => [
      ...at.map((candidate) => code(shortName(candidate), 60)),
      value === undefined ? OUTCOMES[outcome] : formatMetric(value, metric, unit),
      reasonCell(reason),
    ]),
    cells.length,
  );
}

/** The benchmarks that need a look, and folded away those that did not change. */
export function comparisonTables(rows: ComparisonRow[]): string[] {
  const tableOf = (some: ComparisonRow[]) =>
    shortened(
      COMPARISON_COLUMNS,
      some.map(({ metric, figures, result }) => [code(metric, 120), ...figures, plain(result, 120)]),
    );
  const same = rows.filter(({ kind }) => kind === "no-change");
  const others = rows.filter(({ kind }) => kind !== "no-change");
  return [
    ...(others.length > 0 ? [tableOf(others)] : []),
    ...(same.length > 0 ? [folded(`No change (${same.length})`, tableOf(same))] : []),
  ];
}

/** What each candidate did, folded away. */
export function trialTables(job: Job): string[] {
  const { metric } = job.request;
  return LEVELS.flatMap(([level, title]) => {
    const results = candidateResults(job, level);
    if (results.length === 0) return [];
    const rowOf = (result: CandidateResult) => [
      code(shortName(result.candidate), 60),
      resultOf(result, metric),
      reasonCell(result.reason),
    ];
    const rows = mostTelling(results).map(rowOf);
    return folded(
      `${title} (${results.length})`,
      shortened(["Candidate", "Result", "Why"], rows, results.length),
    );
  });
}

/** A value stands for the passes. The trials that gave none are counted beside it. */
function resultOf({ trials, value }: CandidateResult, metric: string | undefined): string {
  const counts = Object.entries(OUTCOMES).flatMap(([outcome, label]) => {
    if (outcome === "pass" && value !== undefined)
      return formatMetric(value, metric, metric && unitOf(metric, trials));
    const count = trials.filter((trial) => trial.outcome === outcome).length;
    return count === 0 ? [] : trials.length === 1 ? label : `${label} × ${count}`;
  });
  return counts.join(", ");
}

/** Of more rows than a table may have: those where the outcome changes, and then those that did not pass. */
function mostTelling<Row extends { outcome: Outcome }>(rows: Row[]): Row[] {
  const rankOf = ({ outcome }: Row, at: number) => {
    const isEdge = [rows[at - 1], rows[at + 1]].some((next) => next?.outcome !== outcome);
    return (isEdge ? 0 : 2) + (outcome === "pass" ? 1 : 0);
  };
  const ranked = rows.map((row, at) => ({ row, rank: rankOf(row, at) })).sort((a, b) => a.rank - b.rank);
  const kept = new Set(ranked.slice(0, MAX_ROWS).map(({ row }) => row));
  return rows.filter((row) => kept.has(row));
}

function reasonCell(reason: string | undefined): string {
  return reason ? plain(reason, 120) : "";
}

function shortened(heading: string[], rows: string[][], total = rows.length): string {
  const rest = total > MAX_ROWS ? `\n\n…and ${total - MAX_ROWS} more.` : "";
  return table([heading, ...rows.slice(0, MAX_ROWS)]) + rest;
}
