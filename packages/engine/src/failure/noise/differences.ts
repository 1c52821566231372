import type { Observation } from "@cubisect/model";
import { greatest, rollup } from "d3-array";
import { type OutputLine, outputLines, shapeOf } from "./fields.ts";
import { ANY, fits, type Rule, rewritten } from "./rules.ts";

/** One place where two outputs differ: the rule that would ignore it, and what each has there. */
export interface Difference {
  rule: Rule;
  /** Absent for a line that only the second output has. */
  line?: OutputLine;
  values: [string, string];
}

/** How far ahead a line's counterpart is looked for. */
const WINDOW = 50;
/** Beyond this many, differences are not looked at. */
const MOST_DIFFERENCES = 400;
const TIME_UNIT = /^(?:[mµun]?s|secs?|seconds?)$/;

const known = new WeakMap<Observation, WeakMap<Observation, Difference[]>>();

export function differencesBetween(first: Observation, second: Observation): Difference[] {
  if (first.stdoutDigest === second.stdoutDigest) return [];
  const own = known.get(first) ?? new WeakMap<Observation, Difference[]>();
  const differences = own.get(second) ?? compare(outputLines(first), outputLines(second));
  known.set(first, own.set(second, differences));
  return differences;
}

function compare(first: OutputLine[], second: OutputLine[]): Difference[] {
  const moved = (lines: OutputLine[], others: OutputLine[]) =>
    lines.length === others.length ? lines.filter(({ text }, at) => text !== others[at]?.text) : lines;
  const [own, other] = [moved(first, second), moved(second, first)];
  const [left, right] = [without(own, other), without(other, own)];
  const differences: Difference[] = [];
  const unpaired: OutputLine[] = [];
  for (const line of left) {
    const counterpart = greatest(right.slice(0, WINDOW), (candidate) => likeness(line, candidate));
    if (counterpart && likeness(line, counterpart) > 0) {
      right.splice(right.indexOf(counterpart), 1);
      differences.push(...withinLine(first, line, counterpart));
    } else unpaired.push(line);
    if (differences.length > MOST_DIFFERENCES) return differences;
  }
  for (const line of unpaired.length === right.length ? unpaired.splice(0, WINDOW) : []) {
    const counterpart = right.shift();
    if (counterpart) differences.push(...withinLine(first, line, counterpart));
  }
  // A line of bare numbers is not dropped, since every other such line would go with it.
  const optional = [...unpaired, ...right].filter(({ fields }) => fields.some(isWord)).slice(0, WINDOW);
  for (const { text, fields } of optional) {
    differences.push({
      rule: { pattern: fields.map(shapeOf), ignores: "line", example: `[${text}]` },
      values: [text, ""],
    });
  }
  return differences;
}

/** The lines that are left once each of `others` has cancelled one that equals it. */
function without(lines: OutputLine[], others: OutputLine[]): OutputLine[] {
  const counts = rollup(
    others,
    ({ length }) => length,
    ({ text }) => text,
  );
  return lines.filter(({ text, fields }) => {
    const count = counts.get(text) ?? 0;
    counts.set(text, count - 1);
    return count <= 0 && fields.length > 0;
  });
}

const isWord = (field: string) => /^\p{L}\D*$/u.test(field);

/** Above 0 for two lines that differ only in numbers, or that start with the same word. */
function likeness(a: OutputLine, b: OutputLine): number {
  const count = (isAlike: (one: string, other: string) => boolean) =>
    a.fields.filter((field, at) => {
      const other = b.fields[at];
      return other !== undefined && isAlike(field, other);
    }).length;
  const sameShapes = count((one, other) => shapeOf(one) === shapeOf(other));
  const hasSameShape = sameShapes === a.fields.length && sameShapes === b.fields.length;
  if (!hasSameShape && a.fields.find(isWord) !== (b.fields.find(isWord) ?? "")) return 0;
  return (hasSameShape ? a.fields.length : 0) + sameShapes + count((one, other) => one === other);
}

function withinLine(all: OutputLine[], line: OutputLine, other: OutputLine): Difference[] {
  const { fields } = line;
  const placed = (rule: Rule): Rule => ({ ...rule, nth: all.filter((one) => fits(one, rule)).indexOf(line) });
  if (fields.length !== other.fields.length) {
    const differing = fields.findIndex((field, at) => field !== other.fields[at]);
    const start = differing < 0 ? fields.length : differing;
    const restOf = (one: OutputLine) => one.fields.slice(start).join(" ");
    const example = `${rewritten(line, (field) => field, start)} [${restOf(line)}]`.trim();
    const rule = placed({ pattern: fields.slice(0, start).map(shapeOf), ignores: "rest", example });
    return [{ rule, line, values: [restOf(line), restOf(other)] }];
  }
  const shapes = other.fields.map(shapeOf);
  const pattern = fields.map((field, at) => (shapeOf(field) === shapes[at] ? shapeOf(field) : ANY));
  const changed = fields.flatMap((field, at) => {
    const value = other.fields[at];
    return value === undefined || value === field ? [] : [{ at, field, value }];
  });
  return changed.slice(0, MOST_DIFFERENCES).map(({ at, field, value }) => {
    const example = rewritten(line, (one, index) => (index === at ? `[${one}]` : one));
    const rule = { pattern, ignores: at, example };
    // One duration in a table that varies shows that they all can.
    const isDuration = [fields[at + 1], field.replace(/^[\d.]+/, "")].some(
      (unit) => unit && TIME_UNIT.test(unit),
    );
    return { rule: isDuration ? rule : placed(rule), line, values: [field, value] };
  });
}
