import { LEFT_OUT, type Observation } from "@cubisect/model";

/** A line of output, split into its dates, numbers, words and punctuation. */
export interface OutputLine {
  text: string;
  fields: string[];
}

const DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +";
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
const TIME = String.raw`\d\d?:\d\d:\d\d(?:[.,]\d+)?(?: [AP]M)?`;
const DATE = String.raw`(?:${DAY})?(?:${MONTH} +\d\d?|\d\d? ${MONTH})\b(?: ${TIME}(?: [A-Z]{3,4})?)?(?: \d{4})?|\d{4}-\d\d-\d\d(?:[T ]${TIME})?`;

/** A date or a time is one field, because two runs seldom show every part of it changing. */
export const TIMESTAMP = new RegExp(`${DATE}|${TIME}`);
const FIELD = new RegExp(
  String.raw`${TIMESTAMP.source}|(?:[-+](?=\d))?[\p{L}\d_]+(?:[.+-][\p{L}\d_]+)*|\S`,
  "gu",
);

/** What an observation's `stdout` has in place of what it lost. */
const LOSS = /\n\[\d+ characters left out\]\n|\uFFFD/;

const known = new WeakMap<Observation, OutputLine[]>();

export function textOf({ comparableStdout, stdout, stdoutDigest }: Observation): string {
  return comparableStdout ?? (LOSS.test(stdout) ? `${stdout}\n${LEFT_OUT} ${stdoutDigest}]` : stdout);
}

export function outputLines(observation: Observation): OutputLine[] {
  const lines =
    known.get(observation) ??
    textOf(observation)
      .split("\n")
      // Lines that were left out may hold anything, so their digest has no field to ignore.
      .map((text) => ({ text, fields: text.startsWith(LEFT_OUT) ? [] : (text.match(FIELD) ?? []) }));
  known.set(observation, lines);
  return lines;
}

/** All fields that hold a number have one shape. */
export function shapeOf(field: string): string {
  return /\d/.test(field) ? "0" : field;
}
