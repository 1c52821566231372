import type { Hunk } from "@cubisect/model";
import type { Mirror } from "./mirror.ts";
import { git, records } from "./plumbing.ts";

interface Side {
  mode: string;
  object: string;
}

/** Where a hunk's lines lie in a file, counted from 0. */
export interface Span {
  start: number;
  count: number;
}

export interface FileChange {
  path: string;
  old: Side;
  new: Side;
  /** A hunk without spans is the whole change of a file: added, removed, binary, or a link. */
  hunks: (Hunk & { spans?: { old: Span; new: Span } })[];
}

// One line of context keeps apart changes that git's usual three would join.
const DIFF = ["diff-tree", "-r", "--no-renames", "--ignore-submodules=none"];
const PATCH = [...DIFF, "--patch", "--unified=1", "--diff-filter=t"];
const MAX_SHOWN_LINES = 200;

export async function changesBetween({ gitDir }: Mirror, from: string, to: string): Promise<FileChange[]> {
  const [raw, patch] = await Promise.all([
    git(gitDir, [...DIFF, "-z", from, to]),
    git(gitDir, [...PATCH, from, to]),
  ]);
  const sections = patch.split(/(?<=\n)(?=diff --git )/);
  const fields = records(raw, "\0");
  const changes: FileChange[] = [];
  let id = 0;
  for (let index = 0; index < fields.length; index += 2) {
    const [entry = "", path = ""] = fields.slice(index, index + 2);
    const [oldMode = "", newMode = "", oldObject = "", newObject = "", status] = entry.slice(1).split(" ");
    const diffs =
      status === "T"
        ? []
        : (sections
            .shift()
            ?.split(/(?<=\n)(?=@@ )/)
            .slice(1) ?? []);
    const divisible = status === "M" && oldMode === newMode && newMode.startsWith("100");
    const hunks = (diffs.length > 0 ? diffs : ["@@ the file as a whole @@"]).map((diff) => {
      const spans = spansOf(diff);
      return { id: id++, file: path, ...changedLines(diff, spans?.new), diff: shorten(diff), spans };
    });
    const [first] = hunks;
    // A change of mode goes with all of the file's lines.
    const whole = first && [{ ...first, diff: shorten(diffs.join("") || first.diff), spans: undefined }];
    if (!divisible) id -= hunks.length - 1;
    changes.push({
      path,
      old: { mode: oldMode, object: oldObject },
      new: { mode: newMode, object: newObject },
      hunks: divisible ? hunks : (whole ?? []),
    });
  }
  return changes;
}

function spansOf(diff: string): { old: Span; new: Span } | undefined {
  const header = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(diff);
  // An empty span is numbered by the line before it.
  const span = (line = "", count = "1") => ({
    start: Number(line) - (count === "0" ? 0 : 1),
    count: Number(count),
  });
  return header ? { old: span(header[1], header[2]), new: span(header[3], header[4]) } : undefined;
}

function changedLines(diff: string, span: Span | undefined): { startLine: number; endLine: number } {
  let line = (span?.start ?? 0) + 1;
  const changed: number[] = [];
  for (const text of diff.split("\n").slice(1)) {
    if (/^[+-]/.test(text)) changed.push(line);
    if (/^[+ ]/.test(text)) line++;
  }
  return { startLine: changed[0] ?? 1, endLine: changed.at(-1) ?? 1 };
}

function shorten(diff: string): string {
  const lines = diff.replace(/\n$/, "").split("\n");
  const rest = lines.length > MAX_SHOWN_LINES ? [`\\ ${lines.length - MAX_SHOWN_LINES} more lines`] : [];
  return [...lines.slice(0, MAX_SHOWN_LINES).map((line) => line.slice(0, 1000)), ...rest].join("\n");
}
