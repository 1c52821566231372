import type { Observation } from "@cubisect/model";
import { range } from "d3-array";
import type { Anchor, Draft } from "./draft.ts";
import type { Text } from "./text.ts";

interface Place {
  file?: string;
  line?: number;
}

/** How a Python traceback, Julia's `Test`, and pytest, GoogleTest and Catch2 say where a run failed. */
const FAILING_PLACES = [
  /^ {2}File "(.+)", line (\d+)/gm,
  /(?:Test Failed|Error During Test) at (.+):(\d+)$/gm,
  /^(\S+):(\d+):(?: Failure| FAILED:| \w*(?:Error|Exception)| in \S+)? ?$/gm,
];

/** The lines of a draft that a run's tracebacks and failed checks name. */
export function failingLines(draft: Draft, { stage, stdout, stderr }: Observation): Anchor[] {
  if (stage !== "run") return [];
  const names = [...draft.files.keys()].sort((a, b) => b.length - a.length);
  const found = FAILING_PLACES.flatMap((pattern) => [...`${stdout}\n${stderr}`.matchAll(pattern)]);
  return found.flatMap(([, path, line]) => {
    const file = names.find((name) => `/${path}`.endsWith(`/${name}`) && !/-packages\//.test(`${path}`));
    return anchorAt(draft, { file, line: Number(line) }) ?? [];
  });
}

export function overlap(a: Anchor, b: Anchor): boolean {
  return a.file === b.file && a.first <= b.last && a.last >= b.first;
}

export function anchorAt({ files }: Draft, { file, line }: Place): Anchor | undefined {
  const text = file === undefined ? undefined : files.get(file);
  const origins = text && line ? originsOfLine(text, line) : [];
  const [first, last] = [origins[0], origins.at(-1)];
  return file && first !== undefined && last !== undefined ? { file, first, last } : undefined;
}

/** Whether a place in a draft holds some of the anchor's line. */
export function isAtAnchor(draft: Draft, place: Place, anchor: Anchor): boolean {
  const seen = anchorAt(draft, place);
  return seen !== undefined && overlap(seen, anchor);
}

/** Of the characters of a line that are not blank. */
function originsOfLine({ text, origins }: Text, line: number): number[] {
  const lines = text.split("\n", line);
  const end = lines.join("\n").length;
  const start = end - (lines[line - 1]?.length ?? 0);
  return range(start, end).flatMap((at) => (/\S/.test(text.charAt(at)) ? (origins[at] ?? []) : []));
}
