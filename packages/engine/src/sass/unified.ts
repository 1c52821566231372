import type { SourceLine } from "@cubisect/model";
import { range, sort } from "d3-array";
import type { Row } from "./align.ts";

const MAX_ROWS = 150;
/** A diff that must be cut has less context, and so room for more changes. */
const CONTEXT = { whole: 3, cut: 1 };
const COMMENT_COLUMN = 44;

/** The hunks of a unified diff. If they would be too long, they hold the changed rows of the highest weight above 0. */
export function hunksOf(rows: Row[], weightOf: (row: Row) => number): { text: string; shown: number } {
  const changed = rows.flatMap((row, at) => (row.sign === " " ? [] : { row, at }));
  const around = (at: number, context: number) =>
    range(Math.max(0, at - context), Math.min(rows.length, at + context + 1));
  let kept = new Set(changed.flatMap(({ at }) => around(at, CONTEXT.whole)));
  if (kept.size > MAX_ROWS) {
    kept = new Set();
    // Among rows of equal weight, the two sides take turns.
    const counts = { "-": 0, "+": 0, " ": 0 };
    const ranked = changed.map((one) => ({ ...one, turn: counts[one.row.sign]++ }));
    for (const { at, row } of sort(
      ranked,
      ({ row }) => -weightOf(row),
      ({ turn }) => turn,
    )) {
      const more = around(at, CONTEXT.cut).filter((other) => !kept.has(other));
      if (weightOf(row) === 0 || kept.size + more.length > MAX_ROWS) break;
      for (const other of more) kept.add(other);
    }
  }

  const hunks: { old: number; now: number; rows: Row[] }[] = [];
  let [old, now] = [0, 0];
  for (const [at, row] of rows.entries()) {
    if (kept.has(at) && !kept.has(at - 1)) hunks.push({ old, now, rows: [] });
    if (kept.has(at)) hunks.at(-1)?.rows.push(row);
    if (row.sign !== "+") old++;
    if (row.sign !== "-") now++;
  }
  const lines = hunks.flatMap((hunk) => [
    `@@ -${spanOf(hunk.old, hunk.rows, "+")} +${spanOf(hunk.now, hunk.rows, "-")} @@`,
    ...hunk.rows.map(lineOf),
  ]);
  return { text: lines.join("\n"), shown: changed.filter(({ at }) => kept.has(at)).length };
}

/** An empty span is named by the line before it. */
function spanOf(linesBefore: number, rows: Row[], otherSide: Row["sign"]): string {
  const { length } = rows.filter(({ sign }) => sign !== otherSide);
  return `${linesBefore + Math.min(length, 1)},${length}`;
}

function lineOf({ sign, text, source, userSource }: Row): string {
  const named = (place: SourceLine | undefined) =>
    place ? [`${place.file.replace(/.*\//, "").slice(-60)}:${place.line}`] : [];
  const places = sign === " " ? [] : [...new Set([...named(userSource), ...named(source)])];
  const indented = text.endsWith(":") ? text : `  ${text}`;
  return (
    sign + (places.length > 0 ? `${indented.padEnd(COMMENT_COLUMN)} // ${places.join(" > ")}` : indented)
  );
}
