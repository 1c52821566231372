import type { Hunk } from "@cubisect/model";
import type { Fact, Phrase, Span } from "@cubisect/wording";
import { type Paint, printable } from "./style.ts";

/** A label, and the lines that stand beside it. */
export type Row = [label: string, ...lines: string[]];

const LABEL_WIDTH = 10;
const MAX_DIFF_LINES = 60;

export function rowLines(rows: Row[], paint: Paint): string[] {
  return rows.flatMap(([label, ...lines]) =>
    lines.map((line, at) => `${paint.dim((at === 0 ? label : "").padEnd(LABEL_WIDTH))}  ${line}`),
  );
}

export function factRow({ label, lines, aside, source, remarks = [], diff = [] }: Fact, paint: Paint): Row {
  const withAside = (line: Phrase) =>
    aside && line === lines.at(-1) ? [...line, "  (", ...aside, ")"] : line;
  return [
    label,
    ...lines.map((line) => phraseText(withAside(line), paint)),
    ...(source ? [`${paint.dim(`${source.line} │`)} ${printable(source.text)}`] : []),
    ...remarks.map((remark) => spanText(remark, paint)),
    ...diffLines(diff, paint),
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

function diffLines(hunks: Hunk[], paint: Paint): string[] {
  const colourOf = (line: string) =>
    line[0] === "+" ? paint.green : line[0] === "-" ? paint.red : paint.dim;
  const lines = hunks.flatMap(({ file, startLine, diff }) => {
    const [_header, ...body] = printable(diff).trimEnd().split("\n");
    const place = hunks.length > 1 ? [paint.bold(oneLine(`${file}:${startLine}`))] : [];
    return [...place, ...body.map((line) => colourOf(line)(line))];
  });
  const rest = lines.length - MAX_DIFF_LINES;
  return rest > 0 ? [...lines.slice(0, MAX_DIFF_LINES), `${rest} more lines are in --json.`] : lines;
}
