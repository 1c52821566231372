import { bisectLeft, bisectRight, sum } from "d3-array";

/** A file's text, with the index that each of its characters had in the file as it was first given. */
export interface Text {
  text: string;
  origins: Int32Array;
}

/** Removes a stretch of a file, or puts other text in its place. */
export interface Cut {
  start: number;
  end: number;
  text?: string;
}

export function textOf(text: string): Text {
  return { text, origins: Int32Array.from({ length: text.length }, (_, at) => at) };
}

/** Makes the cuts, and removes the blank lines and trailing spaces that they leave. */
export function withCuts(given: Text, cuts: Cut[]): Text {
  const { seams, ...cut } = splice(given, cuts);
  const hasSeam = (start: number, end: number) => bisectLeft(seams, start) < bisectRight(seams, end);
  const blanks = [...cut.text.matchAll(BLANKS)].flatMap(({ index: start, 0: blank }): Cut[] => {
    const end = start + blank.length;
    if (!hasSeam(start, end)) return [];
    const [, ...lines] = [...blank.matchAll(/[^\n]*\n/g)];
    // One blank line that was there before still separates what is left.
    const isSeparated = lines.some(
      ({ index, 0: line }) => !hasSeam(start + index, start + index + line.length - 1),
    );
    const newline = /\r?\n/.exec(blank)?.[0] ?? "";
    const isAtEdge = end === cut.text.length || cut.text[start - 1] === "{" || cut.text[end] === "}";
    const count = start === 0 ? 0 : isSeparated && !isAtEdge ? 2 : 1;
    return [{ start, end, text: newline.repeat(count) }];
  });
  const { text, origins } = splice(cut, blanks);
  return { text, origins };
}

/** From the last character of one line to the indentation of the next that is not blank. */
const BLANKS = /(?<!\s)\s*(?:\n|$)/g;

/** Where cuts overlap, they become one, with the text of the outermost. `seams` are where they were, in the result. */
function splice({ text, origins }: Text, cuts: Cut[]): Text & { seams: number[] } {
  const sorted = cuts.toSorted((a, b) => a.start - b.start || b.end - a.end || (a.text ? -1 : 1));
  const pieces: string[] = [];
  const seams: number[] = [];
  const kept = new Int32Array(text.length + sum(cuts, (cut) => cut.text?.length));
  let [read, written] = [0, 0];
  for (const { start, end, text: added = "" } of [...sorted, { start: text.length, end: text.length }]) {
    if (start >= read) {
      pieces.push(text.slice(read, start), added);
      kept.set(origins.subarray(read, start), written);
      written += start - read;
      if (end > start) seams.push(written);
      kept.fill(origins[start] ?? 0, written, written + added.length);
      written += added.length;
    }
    read = Math.max(read, end);
  }
  return { text: pieces.join(""), origins: kept.slice(0, written), seams };
}

/** The cut that deletes a stretch and the spaces after it. A directive's own line break stays. */
export function deletion(text: string, start: number, end: number): Cut {
  const spaces = /[ \t]*/y;
  spaces.lastIndex = endOfLine(text, end);
  spaces.test(text);
  return { start, end: spaces.lastIndex };
}

/** Steps back over a line break, if a stretch ends with one. */
export function endOfLine(text: string, end: number): number {
  return end - (/\r?\n$/.exec(text.slice(Math.max(0, end - 2), end))?.[0].length ?? 0);
}
