import { required, type SassLine } from "@cubisect/model";
import diffSequences from "@jest/diff-sequences";
import { rollup, sort, zip } from "d3-array";

/** One line of a diff. */
export interface Row extends SassLine {
  sign: " " | "-" | "+";
}

/** A line of the old side, of the new side, or one of each that differ in their numbers at most. */
export interface Pair {
  old?: SassLine;
  now?: SassLine;
}

/** Registers, predicates, barriers and labels. `R1` is the stack pointer in every kernel. */
const NUMBERED = /(?<![\w.])(?!R1\b)(?:U?[RP]|S?B)\d+\b|\.L_(?:x_)?\d+\b/g;

/** The best alignment takes quadratic time. Listings that need more than this are aligned half by half. */
const COMPARISONS_A_LINE = 500;
class TooDifferent extends Error {}

export function withoutNumbers(text: string): string {
  return text.replace(NUMBERED, (name) => (name.startsWith(".") ? ".L" : name.replace(/\d+/, "")));
}

/** Pairs up as many lines as can be, whatever their registers. */
export function align(before: SassLine[], after: SassLine[]): Pair[] {
  try {
    return alignWhole(before, after);
  } catch (error) {
    if (!(error instanceof TooDifferent)) throw error;
    const halves = (lines: SassLine[]) => [lines.slice(0, lines.length >> 1), lines.slice(lines.length >> 1)];
    return zip(halves(before), halves(after)).flatMap(([old = [], now = []]) => align(old, now));
  }
}

function alignWhole(before: SassLine[], after: SassLine[]): Pair[] {
  const ids = new Map<string, number>();
  const idsOf = (lines: SassLine[]) =>
    lines.map(({ text }) => {
      const shape = withoutNumbers(text);
      if (!ids.has(shape)) ids.set(shape, ids.size);
      return ids.get(shape);
    });
  const [oldIds, newIds] = [idsOf(before), idsOf(after)];
  const pairs: Pair[] = [];
  let [old, now] = [0, 0];
  const addCommon = (length: number, oldStart: number, newStart: number) => {
    while (old < oldStart) pairs.push({ old: before[old++] });
    while (now < newStart) pairs.push({ now: after[now++] });
    while (old < oldStart + length) pairs.push({ old: before[old++], now: after[now++] });
  };
  let comparisonsLeft = COMPARISONS_A_LINE * (before.length + after.length);
  const isCommon = (a: number, b: number) => {
    if (comparisonsLeft-- === 0) throw new TooDifferent();
    return oldIds[a] === newIds[b];
  };
  diffSequences(before.length, after.length, isCommon, addCommon);
  addCommon(0, before.length, after.length);
  return pairs;
}

/** The diff with no register's number in it. */
export function rowsWithoutNumbers(pairs: Pair[]): Row[] {
  return rowsOf(pairs, withoutNumbers, withoutNumbers);
}

/** The diff with the old side's registers renamed, one to one, to those that the new side mostly has in their place. */
export function rowsRenamed(pairs: Pair[]): Row[] {
  const namesIn = (line: SassLine | undefined): string[] => line?.text.match(NUMBERED) ?? [];
  const uses = pairs.flatMap(({ old, now }) => zip(namesIn(old), namesIn(now)));
  const votes = rollup(uses, ({ length }) => length, String);
  const renamed = new Map<string, string>();
  const taken = new Set<string>();
  const rename = (from: string, to: string) => {
    renamed.set(from, to);
    taken.add(to);
  };
  for (const [from, to] of sort(uses, (use) => -required(votes.get(String(use)), "Its count"))) {
    if (from && to && !renamed.has(from) && !taken.has(to)) rename(from, to);
  }
  for (const name of pairs.flatMap(({ old }) => namesIn(old))) {
    for (
      let free = name;
      !renamed.has(name);
      free = free.replace(/\d+$/, (number) => `${Number(number) + 1}`)
    ) {
      if (!taken.has(free)) rename(name, free);
    }
  }
  const oldText = (text: string) => text.replace(NUMBERED, (name) => renamed.get(name) ?? name);
  return rowsOf(pairs, oldText, (text) => text);
}

/** Within a run of changed lines, the removed ones come first. */
function rowsOf(pairs: Pair[], oldText: (text: string) => string, newText: (text: string) => string): Row[] {
  const rows: Row[] = [];
  const added: Row[] = [];
  for (const { old, now } of pairs) {
    const from: Row | undefined = old && { ...old, text: oldText(old.text), sign: "-" };
    const to: Row | undefined = now && { ...now, text: newText(now.text), sign: "+" };
    if (to && from?.text === to.text) rows.push(...added.splice(0), { ...to, sign: " " });
    else {
      if (from) rows.push(from);
      if (to) added.push(to);
    }
  }
  return [...rows, ...added];
}
