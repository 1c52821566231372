import type { MachineCodeDiff, SassLine } from "@cubisect/model";
import { group, rollup, sort, sum } from "d3-array";
import { align, type Row, rowsRenamed, rowsWithoutNumbers, withoutNumbers } from "./align.ts";
import { countInstructions, kindOf, opcodeOf } from "./instructions.ts";
import { hunksOf } from "./unified.ts";

export interface Listing {
  /** The candidate, for the diff's header. */
  name: string;
  sass: SassLine[];
}

export type SassDiff = Omit<MachineCodeDiff, "kernel" | "arch" | "registers" | "spillBytes">;

/** Numbers show where values flow, which is worth this many more changed lines. */
const SPARE_LINES = 8;
const MAX_SOURCE_LINES = 5;

/** How two listings of a kernel differ, unless it is only in their numbering. `focus` is the kind of instruction that a cut diff shows. */
export function compareSass(old: Listing, now: Listing, focus?: string): SassDiff | undefined {
  const pairs = align(old.sass, now.sass);
  const [renamed, plain] = [rowsRenamed(pairs), rowsWithoutNumbers(pairs)];
  const [withNumbers, without] = [changesIn(renamed), changesIn(plain)];
  if (withNumbers.length === 0) return undefined;
  // The same instructions on other registers can still be the bug.
  const isRenamed = without.length === 0 || withNumbers.length <= without.length + SPARE_LINES;
  const changes = isRenamed ? withNumbers : without;

  const real = withoutMoves(changes, without.length === 0 ? (text) => text : withoutNumbers);
  const { text, shown } = hunksOf(isRenamed ? renamed : plain, weigher(changes, real, focus));
  return {
    diff: `--- ${old.name}\n+++ ${now.name}\n${text}\n`,
    ...countInstructions(old.sass, now.sass, focus),
    sourceLines: sourceLinesOf(real),
    numbering: isRenamed ? "renamed" : "omitted",
    changedLines: { total: changes.length, moved: changes.length - real.length, shown },
  };
}

function changesIn(rows: Row[]): Row[] {
  return rows.filter(({ sign }) => sign !== " ");
}

/** Leaves out each instruction that was removed in one place and added in another, first those of one source line. */
function withoutMoves(changes: Row[], shapeOf: (text: string) => string): Row[] {
  const unmatched = (rows: Row[], keyOf: (row: Row) => string) =>
    [...group(rows, keyOf).values()].flatMap((alike) => {
      const [removed, added] = [
        alike.filter(({ sign }) => sign === "-"),
        alike.filter(({ sign }) => sign === "+"),
      ];
      return [...removed.slice(added.length), ...added.slice(removed.length)];
    });
  const left = unmatched(changes, ({ text, userSource }) => JSON.stringify([shapeOf(text), userSource]));
  return unmatched(left, ({ text }) => shapeOf(text));
}

/** A row tells most if it did not just move, and its opcode was mostly gained or mostly lost. */
function weigher(changes: Row[], real: Row[], focus: string | undefined): (row: Row) => number {
  const isReal = new Set(real);
  const isInFocus = (row: Row) => {
    const opcode = opcodeOf(row);
    return opcode !== undefined && kindOf(opcode) === focus;
  };
  const hasFocus = changes.some(isInFocus);
  const imbalance = (rows: Row[]) => Math.abs(sum(rows, ({ sign }) => (sign === "+" ? 1 : -1))) / rows.length;
  const imbalances = rollup(changes, imbalance, opcodeOf);
  return (row) => {
    if (hasFocus && !isInFocus(row)) return 0;
    return 1 + (isReal.has(row) ? 2 : 0) + (imbalances.get(opcodeOf(row)) ?? 0);
  };
}

function sourceLinesOf(rows: Row[]): MachineCodeDiff["sourceLines"] {
  const lines = [...group(rows, ({ userSource }) => JSON.stringify(userSource)).values()].flatMap((own) => {
    const source = own[0]?.userSource;
    const added = own.filter(({ sign }) => sign === "+").length;
    return source ? { ...source, removed: own.length - added, added } : [];
  });
  return sort(lines, ({ removed, added }) => -(removed + added)).slice(0, MAX_SOURCE_LINES);
}
