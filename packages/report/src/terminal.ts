import { asAnswered, type Job, type Trial, unitOf } from "@cubisect/model";
import {
  COMPARISON_COLUMNS,
  type ComparisonRow,
  formatMetric,
  formatSeconds,
  headlineOf,
  presentVerdict,
} from "@cubisect/wording";
import { bothSides } from "./command-line.ts";
import { matrixTable } from "./matrix.ts";
import { stripOf } from "./strip.ts";
import { columns, type Paint, paintFor, printable } from "./style.ts";
import { factRow, phraseText, type Row, rowLines } from "./terminal-facts.ts";

export interface TerminalOptions {
  colour: boolean;
  /** The reproducer, as the user named it. */
  repro?: string;
}

const OUTPUT_LINES = 20;
const NAME_LENGTH = 70;

/** A finished job for a terminal: the answer, then what supports it. */
export function terminalText(given: Job, { colour, repro }: TerminalOptions): string {
  const job = asAnswered(given);
  const { verdict, request } = job;
  if (!verdict) return printable(job.error ?? `The job is ${job.state}.`);
  const paint = paintFor(colour);
  const { summary, changes, comparisons, facts, notes } = presentVerdict(verdict, request);
  const commands = verdict.changes.map(
    (change) => job.kind === "bisect" && bothSides(request, change, repro),
  );
  const changeRows = changes.flatMap((change, index): Row[] => {
    const command = commands[index];
    return [
      [change.title, phraseText(headlineOf(change), paint)],
      ...change.facts.map((fact) => factRow(fact, paint)),
      ["Both sides", ...(command ? [printable(command)] : [])],
    ];
  });
  const [firstTrial] = job.trials;
  const runRows = job.kind === "run" && firstTrial ? observationRows(firstTrial, request.metric) : [];
  const sections = [
    verdict.matrix ? matrixTable(verdict.matrix, request.metric, paint) : stripLines(job, paint),
    comparisonLines(comparisons, paint),
    rowLines(changeRows, paint),
    rowLines([...facts.map((fact) => factRow(fact, paint)), ...runRows], paint),
    notes.map(printable),
  ];
  const indented = sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map((line) => `  ${line}`.trimEnd()).join("\n"));
  return [paint.bold(printable(summary)), ...indented].join("\n\n");
}

/** A strip of the candidates for each search, and what its marks mean. */
export function stripLines(job: Pick<Job, "searches" | "trials" | "request">, paint: Paint): string[] {
  const strips = job.searches.map((search) => stripOf(search, job.trials, job.request.metric, paint));
  const legend = [...new Set(strips.flatMap(({ legend }) => legend))].join("   ");
  return strips.length > 0 ? columns([...strips.map(({ cells }) => cells), ["", paint.dim(legend)]]) : [];
}

function comparisonLines(rows: ComparisonRow[], paint: Paint): string[] {
  if (rows.length === 0) return [];
  const colours = {
    regression: paint.red,
    fix: paint.green,
    inconclusive: paint.yellow,
    "no-change": paint.dim,
  };
  return columns([
    COMPARISON_COLUMNS.map(paint.dim),
    ...rows.map(({ kind, metric, figures, result }) => [
      printable(metric.slice(0, NAME_LENGTH)),
      ...figures,
      colours[kind](printable(result)),
    ]),
  ]);
}

/** What a single run printed and measured. */
function observationRows({ observation }: Trial, metric: string | undefined): Row[] {
  const { stdout, stderr, kernels, metrics, gpu } = observation;
  const output = printable(stdout + stderr).trimEnd();
  const kernelRows = kernels.map(({ name, launches, seconds, registers }) => [
    printable(name.slice(0, NAME_LENGTH)),
    launches ? `${launches} ×` : "",
    seconds === undefined ? "" : `${formatSeconds(seconds)} in all`,
    registers === undefined ? "" : `${registers} registers`,
  ]);
  const others = Object.entries(metrics).filter(([name]) => name !== metric);
  return [
    ["Output", ...(output ? output.split("\n").slice(-OUTPUT_LINES) : [])],
    ["Kernels", ...columns(kernelRows.slice(0, OUTPUT_LINES))],
    [
      "Metrics",
      ...columns(
        others.map(([name, value]) => [
          printable(name),
          formatMetric(value, name, unitOf(name, [{ observation }])),
        ]),
      ),
    ],
    ["GPU", ...(gpu ? [`${gpu.model}, driver ${gpu.driver}`] : [])],
  ];
}
