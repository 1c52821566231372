import type { Observation } from "@cubisect/model";
import { type OutputLine, outputLines, shapeOf, textOf } from "./fields.ts";

/** Stands for an ignored field, in a pattern and in masked output. */
export const ANY = "…";

/** A part of the output to ignore. */
export interface Rule {
  /** The shapes of a line's fields. */
  pattern: string[];
  /** `rest`: all that follows the pattern. `line`: the line, which only some runs print. */
  ignores: number | "rest" | "line";
  /** Which of the lines that fit the pattern, from 0. Default: all. */
  nth?: number;
  /** The line that it was learned from, with the ignored part in brackets. */
  example: string;
}

export interface Noise {
  /** From runs and builds of one candidate, and from `labels`. */
  rules: Rule[];
  /** Those for what differs at every candidate, such as a version in a banner. */
  labels: Rule[];
  isUnordered: boolean;
}

export function fits(
  { fields }: OutputLine,
  { pattern, ignores }: Pick<Rule, "pattern" | "ignores">,
): boolean {
  if (
    fields.length === 0 ||
    (ignores === "rest" ? fields.length < pattern.length : fields.length !== pattern.length)
  ) {
    return false;
  }
  return pattern.every((shape, at) => {
    const field = fields[at];
    return shape === ANY || (field !== undefined && shape === shapeOf(field));
  });
}

const keys = new WeakMap<Noise, string>();
const known = new WeakMap<Observation, Map<string, string>>();
/** A search tries a few sets of rules at each step, and mostly the same ones as at the last. */
const MOST_KEPT = 6;

/** A run's standard output without its noise. */
export function maskedOutput(observation: Observation, noise: Noise | undefined): string {
  if (!noise || (noise.rules.length === 0 && !noise.isUnordered)) return textOf(observation);
  const key =
    keys.get(noise) ??
    JSON.stringify([noise.isUnordered, noise.rules.map(({ example: _, ...rule }) => rule)]);
  keys.set(noise, key);
  const kept = known.get(observation) ?? new Map<string, string>();
  const text = kept.get(key) ?? mask(outputLines(observation), noise);
  if (kept.size > MOST_KEPT) kept.clear();
  known.set(observation, kept.set(key, text));
  return text;
}

function mask(lines: OutputLine[], { rules, isUnordered }: Noise): string {
  const counters = rules.map((rule) => ({ rule, seen: 0 }));
  const masked = lines.flatMap((line) => {
    const applied = counters
      .filter((counter) => {
        const { rule } = counter;
        return fits(line, rule) && (counter.seen++ === rule.nth || rule.nth === undefined || isUnordered);
      })
      .map(({ rule }) => rule);
    if (applied.length === 0) return line.text;
    if (applied.some(({ ignores }) => ignores === "line")) return [];
    const end = Math.min(
      ...applied.map(({ ignores, pattern }) => (ignores === "rest" ? pattern.length : Infinity)),
    );
    const isIgnored = (at: number) => applied.some(({ ignores }) => ignores === at);
    const kept = rewritten(line, (field, at) => (isIgnored(at) ? ANY : field), end);
    return end === Infinity ? kept : `${kept} ${ANY}`.trim();
  });
  return (isUnordered ? masked.sort() : masked).join("\n");
}

/** The line's first fields, each replaced. Padding is dropped beside those that change, as it varies with them. */
export function rewritten(
  { text, fields }: OutputLine,
  replace: (field: string, at: number) => string,
  end = Infinity,
): string {
  let position = 0;
  const parts = fields.slice(0, end).map((field, at) => {
    const start = text.indexOf(field, position);
    const gap = start > position ? " " : "";
    position = start + field.length;
    return gap + replace(field, at);
  });
  return parts
    .join("")
    .replace(/(?<=[^\p{L}\d]) (?=…)|(?<=…) (?=[^\p{L}\d])/gu, "")
    .trim();
}
