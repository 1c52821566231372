import { type Matrix, required, shortName } from "@cubisect/model";
import { formatChange, formatMetric } from "@cubisect/wording";
import { columns, legendOf, markOf, OUTCOMES, type Paint, printable } from "./style.ts";

type Cell = Matrix["cells"][number];

const PLOT_WIDTH = 24;
const MAX_GRID_COLUMNS = 8;

/** A sweep as a table: a grid of marks for several axes, else a row for each cell, with a plot of a metric. */
export function matrixTable(matrix: Matrix, metric: string | undefined, paint: Paint): string[] {
  const across = matrix.axes.at(-1)?.candidates ?? [];
  const isGrid = !metric && matrix.axes.length > 1 && across.length <= MAX_GRID_COLUMNS;
  return isGrid ? grid(matrix, across, paint) : list(matrix, metric, paint);
}

function nameOf(candidate: string): string {
  return printable(shortName(candidate)) || "(none)";
}

function grid({ axes, cells }: Matrix, across: string[], paint: Paint): string[] {
  const header = [...axes.slice(0, -1).map(({ name }) => name), ...across].map(nameOf).map(paint.dim);
  const rows = new Map<string, string[]>();
  for (const { at, outcome } of cells) {
    const others = at.slice(0, -1);
    const row = rows.get(others.join("\0")) ?? [...others.map(nameOf), ...across.map(() => paint.dim("·"))];
    row[others.length + across.indexOf(required(at.at(-1), "A cell's last candidate"))] = markOf(
      outcome,
      paint,
    );
    rows.set(others.join("\0"), row);
  }
  const legend = legendOf(cells.map(({ outcome }) => outcome)).join("   ");
  return [...columns([header, ...rows.values()]), paint.dim(legend)];
}

function list({ axes, cells }: Matrix, metric: string | undefined, paint: Paint): string[] {
  const values = cells.flatMap(({ value }) => value ?? []);
  const [first] = values;
  const largest = Math.max(...values.map(Math.abs)) || 1;
  const judged = ({ outcome, reason }: Cell) =>
    `${markOf(outcome, paint)} ${OUTCOMES[outcome].word}  ${reason ? paint.dim(printable(reason)) : ""}`;
  const measured = (value: number, { unit, interval, samples }: Cell) => [
    formatMetric(value, metric, unit),
    interval && value ? `±${((50 * (interval[1] - interval[0])) / Math.abs(value)).toFixed(1)}%` : "",
    first && value !== first ? formatChange(value / first, first) : "",
    samples === undefined ? "" : String(samples),
    paint.cyan(bar(Math.abs(value) / largest)),
  ];
  const titles = metric ? [printable(metric), "", "vs first", "runs"] : [];
  const header = [...axes.map(({ name }) => nameOf(name)), ...titles].map(paint.dim);
  const rows = cells.map((cell) => [
    ...cell.at.map(nameOf),
    ...(cell.value === undefined ? [...titles.map(() => ""), judged(cell)] : measured(cell.value, cell)),
  ]);
  return columns([header, ...rows]);
}

function bar(share: number): string {
  const eighths = Math.round(share * PLOT_WIDTH * 8);
  return "█".repeat(eighths >> 3) + " ▏▎▍▌▋▊▉".charAt(eighths & 7).trim();
}
