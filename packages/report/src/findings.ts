import { type Change, type Diagnosis, type Files, type Hunk, shortName } from "@cubisect/model";
import { formatConfidence, formatMetric, formatRatio, formatSeconds } from "@cubisect/wording";
import { type Paint, printable } from "./style.ts";

/** A label, and the lines that stand beside it. */
export type Finding = [label: string, ...lines: string[]];

const MAX_NAMES = 12;
const MAX_DIFF_LINES = 60;

/** What is known of one change, from the release down to the lines. */
export function changeFindings(change: Change, metric: string | undefined, paint: Paint): Finding[] {
  const { from, to, suspects, rate, commit, commitInfo, commitSuspects, hunks, dependencies, kernels } =
    change;
  const facts = [
    paint.bold(printable(`${shortName(from)} → ${shortName(to)}`)),
    ...stepFacts(change, metric),
    `${formatConfidence(change.confidence)} sure`,
    ...(rate && rate.failures < rate.runs ? [`failed ${rate.failures} of ${rate.runs} runs`] : []),
  ];
  const components = change.component ?? change.components?.join(" + ");
  const byline = commitInfo
    ? `  ${commitInfo.subject}  (${commitInfo.author}, ${commitInfo.date.slice(0, 10)})`
    : "";
  const findings: (Finding | false | undefined | "")[] = [
    [change.drift ? "Drift" : change.kind === "fix" ? "Fix" : "Regression", facts.join(", ")],
    suspects.length > 1 && !change.drift && ["Suspects", names(suspects), ...texts(change.suspectsReason)],
    kernels && kernels.length > 0 && ["Kernels", ...kernels.slice(0, MAX_NAMES).map(kernelLine)],
    dependencies && dependencies.length > 0 && ["Also moved", ...dependencyLines(dependencies)],
    components && ["Component", paint.bold(components)],
    commit && ["Commit", paint.bold(shortName(commit)) + printable(byline)],
    commitSuspects && ["Commit", `one of ${names(commitSuspects)}`],
    hunks && ["Lines", hunksLine(change, hunks), ...diffLines(hunks, paint)],
  ];
  return findings.filter((finding) => Array.isArray(finding));
}

export function diagnosisFinding(diagnosis: Diagnosis, files: Files, paint: Paint): Finding {
  const { kind, kernel, file, line, access, bytes, threads, hint } = diagnosis;
  const what = [kind.replaceAll("-", " "), kernel && `in ${kernel}`, file && `at ${file}:${line}`];
  const how = [
    access && `${access} of ${bytes} ${bytes === 1 ? "byte" : "bytes"}`,
    threads && `by ${threads}`,
  ];
  const source = file && line ? files[file]?.split("\n")[line - 1]?.trim() : undefined;
  return [
    "On the GPU",
    ...texts(...[what, how].map((words) => words.filter(Boolean).join(" "))),
    ...texts(source).map((code) => `${paint.dim(`${line} │`)} ${code}`),
    ...texts(hint),
  ];
}

function texts(...lines: (string | undefined)[]): string[] {
  return lines.flatMap((line) => (line ? printable(line) : []));
}

function names(candidates: string[]): string {
  const rest = candidates.length - MAX_NAMES;
  const shown = printable(candidates.slice(0, MAX_NAMES).map(shortName).join(", "));
  return rest > 0 ? `${shown} and ${rest} more` : shown;
}

function stepFacts({ levels, ratio, interval }: Change, metric: string | undefined): string[] {
  const range = interval && interval[0] < interval[1] ? ` (${interval.map(formatRatio).join(" to ")})` : "";
  return [
    ...(levels ? [`${formatMetric(levels.from, metric)} → ${formatMetric(levels.to, metric)}`] : []),
    ...(typeof ratio === "number" ? [formatRatio(ratio) + range] : []),
  ];
}

function kernelLine({
  name,
  seconds,
  registers,
  spillBytes,
}: NonNullable<Change["kernels"]>[number]): string {
  const facts = [
    seconds && `${formatSeconds(seconds.from)} → ${formatSeconds(seconds.to)}`,
    registers && `${registers.from} → ${registers.to} registers`,
    spillBytes &&
      spillBytes.from + spillBytes.to > 0 &&
      `${spillBytes.from} → ${spillBytes.to} bytes spilled`,
  ];
  return `${printable(name.length > 60 ? `${name.slice(0, 59)}…` : name)}: ${facts.filter(Boolean).join(", ")}`;
}

function dependencyLines(dependencies: NonNullable<Change["dependencies"]>): string[] {
  const lines = dependencies
    .toSorted((a, b) => Number(b.cause ?? false) - Number(a.cause ?? false))
    .map(({ name, from, to, cause }) => {
      const checked = cause === undefined ? "" : cause ? "  (the cause)" : "  (not the cause)";
      return printable(`${name} ${from ?? "none"} → ${to ?? "none"}${checked}`);
    });
  return lines.length > MAX_NAMES
    ? [...lines.slice(0, MAX_NAMES), `and ${lines.length - MAX_NAMES} more`]
    : lines;
}

function hunksLine({ hunkCount, hunksMinimal, revertCures }: Change, hunks: Hunk[]): string {
  const them = hunks.length === 1 ? "it" : "them";
  return [
    hunkCount === 1 ? "Its only hunk." : `${hunks.length} of its ${hunkCount} hunks.`,
    hunksMinimal === false && "Fewer may do: raise --drill-trials.",
    revertCures !== undefined &&
      `Reverting ${them} on the new end ${revertCures ? "undoes" : "does not undo"} the change.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function diffLines(hunks: Hunk[], paint: Paint): string[] {
  const lines = hunks.flatMap(({ file, startLine, diff }) => [
    paint.bold(printable(`${file}:${startLine}`)),
    ...printable(diff)
      .trimEnd()
      .split("\n")
      .slice(1)
      .map((line) =>
        (line.startsWith("+") ? paint.green : line.startsWith("-") ? paint.red : paint.dim)(line),
      ),
  ]);
  const rest = lines.length - MAX_DIFF_LINES;
  return rest > 0 ? [...lines.slice(0, MAX_DIFF_LINES), `${rest} more lines are in --json.`] : lines;
}
