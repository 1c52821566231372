import { stripVTControlCharacters } from "node:util";
import type { Observation } from "@cubisect/model";
import { isGeneric, normalizeMessage } from "./normalize.ts";

/** A line of output that may say why a trial failed. */
export interface Line {
  text: string;
  /** The line less its numbers and paths, which differ from run to run. */
  shape: string;
  isOnStderr: boolean;
  /** It has a word such as "error" or "mismatch". */
  isComplaint: boolean;
}

const FAILURE_WORDS =
  /error|fail|wrong|bad\b|mismatch|incorrect|unexpected|expected|invalid|broken|cannot|abort|fault|fatal|panic/i;
/** A shell's trace, a warning, a rule, or what make adds after any failure. */
const IRRELEVANT_LINE =
  /^\++ |^\W*(?:warning|note|hint|info)\b|: warning\b|^\P{L}*$|^g?make(?:\[\d+\])?: |^ninja: /iu;
/** What a shell says of a command that a signal ended. */
const SIGNAL_REPORT =
  /: line \d+: +\d+ (Segmentation fault|Aborted|Killed|Bus error|Illegal instruction|Floating point exception)\b/;
/** A heading and its indented frames, which follow the message that they belong to. */
const BACKTRACE = /^(?:stack ?trace(?:back)?|(?:stack )?backtrace):\r?(?:\n[ \t][^\n]*)+/gim;
const LONGEST_LINE = 300;

const known = new WeakMap<Observation, Line[]>();

/** Standard output, then standard error. */
export function linesOf(observation: Observation): Line[] {
  const read = (output: string, isOnStderr: boolean) =>
    stripVTControlCharacters(output)
      .replace(BACKTRACE, "")
      .split("\n")
      .map((line) => SIGNAL_REPORT.exec(line)?.[1] ?? line.trim().slice(0, LONGEST_LINE))
      .filter((text) => !IRRELEVANT_LINE.test(text))
      .map((text) => {
        const isComplaint = FAILURE_WORDS.test(text);
        return { text, shape: shapeOf(text, isComplaint), isOnStderr, isComplaint };
      });
  const lines = known.get(observation) ?? [
    ...read(observation.stdout, false),
    ...read(observation.stderr, true),
  ];
  known.set(observation, lines);
  return lines;
}

/** In a complaint, a count of 0 is kept: "0 errors" is not "3 errors". */
function shapeOf(text: string, isComplaint: boolean): string {
  return text
    .replace(/\S*(?:\/|\btmp\.)\S+/g, (path) => (isComplaint ? path.replace(/.*\/|tmp\..*/g, "") : "#"))
    .replace(/\b(?=[a-f]*\d)[\da-f-]{7,}\b|\b[\d.]+ ?(?:[mµun]?s|sec\w*)\b/g, "#")
    .replace(/(?<!\w)[-+]?\d(?:[\w.]|(?<=e)[-+])*/g, (number) =>
      isComplaint && number === "0" ? number : "#",
    )
    .replace(/\s+/g, " ");
}

/** Whether any failure at all could end with this line, as with "1 test failed". */
export function isFooter({ text, isComplaint }: Line): boolean {
  return isComplaint && !sourceFileIn(text) && isGeneric(normalizeMessage(text));
}

/** The name of the source file that a line points to, as in "check failed at src/scan.h:41". */
export function sourceFileIn(text: string): string | undefined {
  return /[\w-]+\.(?:[ch](?:pp|xx|c)?|cu[hf]?|f90|py|jl)\b/.exec(text)?.[0];
}
