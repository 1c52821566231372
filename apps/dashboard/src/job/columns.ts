import type { SearchView, Trial } from "@cubisect/model";
import { group } from "d3-array";

/** One candidate, or a stretch of untested ones. */
export interface Column {
  /** Absent for a stretch. */
  candidate?: string;
  /** The position of the column's last candidate. */
  position: number;
  count: number;
  probability: number;
  trials: Trial[];
}

/** An axis of up to this many candidates is shown whole. */
const SHORT_AXIS = 16;

/**
 * Lays out a search. A long axis keeps a column for each candidate that is tested, `named` or likely, and folds
 * the stretches between them: drawn to scale, all that matters would lie within a few pixels.
 */
export function columnsOf(search: SearchView, trials: Trial[], named: string[]): Column[] {
  const tested = group(trials, ({ candidate }) => candidate);
  const columns: Column[] = [];
  const fold = (position: number, probability: number) => {
    const count = position - (columns.at(-1)?.position ?? -1);
    if (count <= 0) return;
    const before = columns.at(-1)?.candidate === undefined ? columns.pop() : undefined;
    columns.push({
      position,
      count: count + (before?.count ?? 0),
      probability: probability + (before?.probability ?? 0),
      trials: [],
    });
  };
  for (const { candidate, position, probability } of search.points) {
    const follows = position === (columns.at(-1)?.position ?? -1) + 1;
    const stands = tested.has(candidate) || named.includes(candidate) || search.total <= SHORT_AXIS;
    if (!stands && !(follows && probability >= 0.1)) {
      fold(position, probability);
      continue;
    }
    // A point's probability also covers the candidates that were left out before it, so it is not this one's own.
    fold(position - 1, follows ? 0 : probability);
    columns.push({
      candidate,
      position,
      count: 1,
      probability: follows ? probability : 0,
      trials: tested.get(candidate) ?? [],
    });
  }
  fold(search.total - 1, 0);
  return columns;
}
