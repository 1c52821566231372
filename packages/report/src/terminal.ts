import type { Job, Trial, Verdict } from "@cubisect/model";
import { formatMetric, formatSeconds } from "@cubisect/wording";
import { bothSides } from "./command-line.ts";
import { changeFindings, diagnosisFinding, type Finding } from "./findings.ts";
import { matrixTable } from "./matrix.ts";
import { stripOf } from "./strip.ts";
import { columns, type Paint, paintFor, printable } from "./style.ts";

export interface TerminalOptions {
  colour: boolean;
  /** The reproducer, as the user named it. */
  repro?: string;
}

const OUTPUT_LINES = 20;

/** A finished job for a terminal: the answer, then what supports it. */
export function terminalText(job: Job, { colour, repro }: TerminalOptions): string {
  const { verdict, request } = job;
  if (!verdict) return printable(job.error ?? `The job is ${job.state}.`);
  const paint = paintFor(colour);
  const changes = verdict.changes.map((change): Finding[] => {
    const command = job.kind === "bisect" && bothSides(request, change, repro);
    const again: Finding[] = command ? [["Both sides", printable(command)]] : [];
    return [...changeFindings(change, request.metric, paint), ...again];
  });
  const sections = [
    verdict.matrix ? matrixTable(verdict.matrix, request.metric, paint) : stripLines(job, paint),
    ...[...changes, evidenceOf(job, verdict, paint)].map((findings) => labelled(findings, paint)),
    verdict.notes.map(printable),
  ];
  const indented = sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map((line) => `  ${line}`.trimEnd()).join("\n"));
  return [paint.bold(printable(verdict.summary)), ...indented].join("\n\n");
}

/** A strip of the candidates for each search, and what its marks mean. */
export function stripLines(job: Pick<Job, "searches" | "trials" | "request">, paint: Paint): string[] {
  const strips = job.searches.map((search) => stripOf(search, job.trials, job.request.metric, paint));
  const legend = [...new Set(strips.flatMap(({ legend }) => legend))].join("   ");
  return strips.length > 0 ? columns([...strips.map(({ cells }) => cells), ["", paint.dim(legend)]]) : [];
}

function labelled(findings: Finding[], paint: Paint): string[] {
  return findings.flatMap(([label, ...lines]) =>
    lines.map((line, at) => `${paint.dim((at === 0 ? label : "").padEnd(10))}  ${line}`),
  );
}

function evidenceOf({ kind, trials, request }: Job, verdict: Verdict, paint: Paint): Finding[] {
  const { failure, diagnosis, summary } = verdict;
  const findings: Finding[] = [];
  if (failure && !summary.includes(failure.message)) findings.push(["Failure", printable(failure.message)]);
  if (diagnosis) findings.push(diagnosisFinding(diagnosis, request.files, paint));
  const [first] = trials;
  return kind === "run" && first ? [...findings, ...runFindings(first, request.metric)] : findings;
}

function runFindings({ observation }: Trial, metric: string | undefined): Finding[] {
  const { stdout, stderr, kernels, metrics, gpu } = observation;
  const output = printable(stdout + stderr).trimEnd();
  const kernelRows = kernels.map(({ name, launches, seconds, registers }) => [
    printable(name.slice(0, 70)),
    launches ? `${launches} ×` : "",
    seconds === undefined ? "" : `${formatSeconds(seconds)} in all`,
    registers === undefined ? "" : `${registers} registers`,
  ]);
  const others = Object.entries(metrics).filter(([name]) => name !== metric);
  return [
    ["Output", ...(output ? output.split("\n").slice(-OUTPUT_LINES) : [])],
    ["Kernels", ...columns(kernelRows.slice(0, OUTPUT_LINES))],
    ["Metrics", ...columns(others.map(([name, value]) => [printable(name), formatMetric(value, name)]))],
    ["GPU", ...(gpu ? [`${gpu.model}, driver ${gpu.driver}`] : [])],
  ];
}
