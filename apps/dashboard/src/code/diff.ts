import type { Line } from "./listing.tsx";

/** A unified hunk's lines, each with its number in the old file and in the new. */
export function diffLines(diff: string): Line[] {
  const lines = diff.replace(/\r?\n$/, "").split(/\r?\n/);
  const starts = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(diff);
  // A binary file, or a change of mode, has no lines to count.
  if (!starts) return lines.map((text) => ({ text, margin: [""] }));
  let [older, newer] = [Number(starts[1]), Number(starts[2])];
  return lines.slice(1).map((line) => {
    const text = line.slice(1);
    if (line.startsWith("+")) return { text, margin: ["", newer++, "+"], tone: "good" };
    if (line.startsWith("-")) return { text, margin: [older++, "", "−"], tone: "bad" };
    return { text, margin: line.startsWith("\\") ? ["", "", "\\"] : [older++, newer++, ""] };
  });
}

/** The lines of a diff of one file, with a gap between its hunks. */
export function unifiedLines(diff: string): Line[] {
  const [_header, ...hunks] = diff.split(/^(?=@@ )/m);
  return hunks.flatMap((hunk) => [{ text: "", margin: ["", "⋯", ""] }, ...diffLines(hunk)]).slice(1);
}
