import type { Files, Hunk } from "@cubisect/model";
import type { Fact, KernelDiff, Phrase, Span } from "@cubisect/wording";
import { type Paint, printable } from "./style.ts";

/** A label, and the lines that stand beside it. */
export type Row = [label: string, ...lines: string[]];

const LABEL_WIDTH = 10;
const MAX_DIFF_LINES = 60;
const MAX_SASS_LINES = 24;

export function rowLines(rows: Row[], paint: Paint): string[] {
  const width = Math.max(LABEL_WIDTH, ...rows.map(([label]) => label.length));
  return rows.flatMap(([label, ...lines]) =>
    lines.map((line, at) => `${paint.dim((at === 0 ? label : "").padEnd(width))}  ${line}`),
  );
}

export function factRow(fact: Fact, paint: Paint): Row {
  const { label, lines, aside, source, remarks = [], diff = [], kernelDiffs, files = {} } = fact;
  const withAside = (line: Phrase) =>
    aside && line === lines.at(-1) ? [...line, "  (", ...aside, ")"] : line;
  return [
    label,
    ...lines.map((line) => phraseText(withAside(line), paint)),
    ...(source ? [`${paint.dim(`${source.line} │`)} ${printable(source.text)}`] : []),
    ...remarks.map((remark) => spanText(remark, paint)),
    ...diffLines(diff, paint),
    ...(kernelDiffs ? sassLines(kernelDiffs, paint) : []),
    ...fileLines(files, paint),
  ];
}

export function phraseText(phrase: Phrase, paint: Paint): string {
  return phrase.map((span) => spanText(span, paint)).join("");
}

function spanText(span: Span, paint: Paint): string {
  if (typeof span === "string") return span;
  switch (span.kind) {
    case "text":
      return oneLine(span.text);
    case "code":
      return paint.bold(oneLine(span.text));
    case "link":
      return spanText(span.label, paint);
    case "pair":
      return phraseText([span.from, " → ", span.to], paint);
  }
}

function oneLine(text: string): string {
  return printable(text).replaceAll("\n", " ");
}

function coloured(diffLine: string, paint: Paint): string {
  return (diffLine[0] === "+" ? paint.green : diffLine[0] === "-" ? paint.red : paint.dim)(diffLine);
}

/** A terminal shows only a diff that can be taken in at a glance. */
function sassLines(kernels: KernelDiff[], paint: Paint): string[] {
  const lines = kernels.flatMap(({ diff }) => printable(diff).trimEnd().split("\n").slice(2));
  if (kernels.length === 1 && lines.length <= MAX_SASS_LINES)
    return lines.map((line) => coloured(line, paint));
  return [paint.dim(`The ${kernels.length === 1 ? "diff is" : "diffs are"} in --markdown and --json.`)];
}

function fileLines(files: Files, paint: Paint): string[] {
  const texts = Object.entries(files);
  return shortened(
    texts.flatMap(([name, text]) => [
      texts.length > 1 ? paint.bold(oneLine(name)) : "",
      ...printable(text).trimEnd().split("\n"),
    ]),
  );
}

function diffLines(hunks: Hunk[], paint: Paint): string[] {
  const lines = hunks.flatMap(({ file, startLine, diff }) => {
    const [_header, ...body] = printable(diff).trimEnd().split("\n");
    const place = hunks.length > 1 ? [paint.bold(oneLine(`${file}:${startLine}`))] : [];
    return [...place, ...body.map((line) => coloured(line, paint))];
  });
  return shortened(lines);
}

function shortened(lines: string[]): string[] {
  const rest = lines.length - MAX_DIFF_LINES;
  return rest > 0 ? [...lines.slice(0, MAX_DIFF_LINES), `${rest} more lines are in --json.`] : lines;
}
