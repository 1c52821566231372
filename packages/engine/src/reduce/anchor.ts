import { range } from "d3-array";
import type { Anchor, Draft } from "./draft.ts";
import type { Text } from "./text.ts";

interface Place {
  file?: string;
  line?: number;
}

export function anchorAt({ files }: Draft, { file, line }: Place): Anchor | undefined {
  const text = file === undefined ? undefined : files.get(file);
  const origins = text && line ? originsOfLine(text, line) : [];
  const [first, last] = [origins[0], origins.at(-1)];
  return file && first !== undefined && last !== undefined ? { file, first, last } : undefined;
}

/** Whether a place in a draft holds some of the anchor's line. */
export function isAtAnchor(draft: Draft, place: Place, { file, first, last }: Anchor): boolean {
  const seen = anchorAt(draft, place);
  return seen?.file === file && seen.first <= last && seen.last >= first;
}

/** Of the characters of a line that are not blank. */
function originsOfLine({ text, origins }: Text, line: number): number[] {
  const lines = text.split("\n", line);
  const end = lines.join("\n").length;
  const start = end - (lines[line - 1]?.length ?? 0);
  return range(start, end).flatMap((at) => (/\S/.test(text.charAt(at)) ? (origins[at] ?? []) : []));
}
