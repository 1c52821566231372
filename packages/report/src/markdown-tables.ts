import { type Level, type Matrix, type Outcome, shortName, type Trial, unitOf } from "@cubisect/model";
import { COMPARISON_COLUMNS, type ComparisonRow, formatMetric } from "@cubisect/wording";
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
    cells.map(({ at, outcome, reason, value, unit }) => [
      ...at.map((candidate) => code(shortName(candidate), 60)),
      value === undefined ? OUTCOMES[outcome] : formatMetric(value, metric, unit),
      reasonCell(reason),
    ]),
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

/** What each candidate did, folded away. `order` gives a level's candidates, old to new. */
export function trialTables(
  trials: Trial[],
  order: (level: Level) => string[],
  metric: string | undefined,
): string[] {
  return LEVELS.flatMap(([level, title]) => {
    const runs = new Map<string, Trial[]>(order(level).map((candidate) => [candidate, []]));
    for (const trial of trials.filter((one) => one.level === level)) {
      runs.set(trial.candidate, runs.get(trial.candidate) ?? []);
      runs.get(trial.candidate)?.push(trial);
    }
    const rows = [...runs]
      .filter(([, own]) => own.length > 0)
      .map(([candidate, own]) => [
        code(shortName(candidate), 60),
        resultOf(own, metric),
        reasonCell(own.find(({ reason }) => reason)?.reason),
      ]);
    if (rows.length === 0) return [];
    return folded(`${title} (${rows.length})`, shortened(["Candidate", "Result", "Why"], rows));
  });
}

function resultOf(trials: Trial[], metric: string | undefined): string {
  const values = trials
    .flatMap(({ metrics }) => (metric ? (metrics[metric] ?? []) : []))
    .sort((a, b) => a - b);
  const median = values[values.length >> 1];
  if (median !== undefined) return formatMetric(median, metric, metric && unitOf(metric, trials));
  return Object.entries(OUTCOMES)
    .flatMap(([outcome, label]) => {
      const count = trials.filter((trial) => trial.outcome === outcome).length;
      return count === 0 ? [] : trials.length === 1 ? label : `${label} × ${count}`;
    })
    .join(", ");
}

function reasonCell(reason: string | undefined): string {
  return reason ? plain(reason, 120) : "";
}

function shortened(heading: string[], rows: string[][]): string {
  const rest = rows.length > MAX_ROWS ? `\n\n…and ${rows.length - MAX_ROWS} more.` : "";
  return table([heading, ...rows.slice(0, MAX_ROWS)]) + rest;
}
