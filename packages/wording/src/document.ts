/** A verdict in words. The terminal, Markdown and the dashboard each lay this out, and add no facts to it. */
import type { Change, ChangeFinding, Comparison, Files, Hunk } from "@cubisect/model";

/** A bare string holds only cubisect's own words. A layout must escape every other kind. */
export type Span =
  | string
  /** Running text from a user or a program. */
  | { kind: "text"; text: string }
  /** A name, a version or a place. `full` is what it is short for. */
  | { kind: "code"; text: string; full?: string }
  | { kind: "link"; label: Span; url: string }
  /** Before and after. */
  | { kind: "pair"; from: Span; to: Span };

export type Phrase = Span[];

export interface Fact {
  /** Lets a layout give the fact a place of its own. */
  topic: ChangeFinding["kind"] | "other-dependencies" | "failure" | "diagnosis" | "narrowed" | "reduced";
  label: string;
  lines: Phrase[];
  /** Qualifies the lines, as words in parentheses do. */
  aside?: Phrase;
  /** Full sentences that follow. */
  remarks?: Span[];
  diff?: Hunk[];
  kernelDiffs?: KernelDiff[];
  /** Whole files that it is about. */
  files?: Files;
  /** The line of the reproducer that the fact is about. */
  source?: { line: number; text: string };
  /** It supports the answer and is no part of it, so a layout may fold it away. */
  isDetail?: boolean;
}

/** How the machine code of one kernel changed. */
export interface KernelDiff {
  kernel: Phrase;
  summary: Pick<Fact, "label" | "lines">[];
  /** Full sentences on how to read the diff, in cubisect's own words. */
  remarks: string[];
  /** Unified, with its header. */
  diff: string;
}

export interface ChangeSection {
  kind: Change["kind"];
  title: string;
  /** The candidates on its two sides. */
  range: Span;
  /** What a metric did. */
  step?: Phrase;
  /** "99.8% sure", "failed 3 of 10 runs". */
  certainty: string[];
  facts: Fact[];
}

/** A row of a comparison's table. `metric` and `result` may be users' text. */
export interface ComparisonRow extends Pick<Comparison, "kind" | "metric"> {
  figures: string[];
  result: string;
}

export interface VerdictDocument {
  title: string;
  /** The summary and the notes may quote users' text. */
  summary: string;
  changes: ChangeSection[];
  comparisons: ComparisonRow[];
  /** Those about the verdict as a whole. */
  facts: Fact[];
  notes: string[];
}

/** A change on one line: "5.7.3 → 5.8.0, 99.8% sure". */
export function headlineOf({ range, step, certainty }: ChangeSection): Phrase {
  return [range, ...(step ? [", ", ...step] : []), ...certainty.map((part) => `, ${part}`)];
}
