import { type Evidence, hasFailed } from "./evidence.ts";
import type { Statuses } from "./status.ts";
import { insideOf } from "./survey.ts";

/** A stretch that holds at most one change, as far as the trials show. */
export interface Segment {
  older: number;
  newer: number;
  /** `steady`: both of its ends behave alike. */
  kind: "regression" | "fix" | "steady";
}

/** Cuts a range wherever the trials prove that its behaviour changes more than once. */
export function segmentsOf(evidence: Evidence, statuses: Statuses, older: number, newer: number): Segment[] {
  const { history } = evidence;
  const between = (from: number, to: number) => segmentsOf(evidence, statuses, from, to);
  const [before, after] = [hasFailed(evidence, older), hasFailed(evidence, newer)];
  const tested = [...statuses.keys()];

  if (before !== after && !history.contains(newer, older)) {
    // The new end merely inherited its behaviour, so the change is on the old end's own branch.
    const base = [...tested, newer].findLast(
      (at) =>
        (at === newer || statuses.get(at) === after) &&
        history.contains(older, at) &&
        history.contains(newer, at),
    );
    if (base !== undefined) return between(base, older);
  }

  const inside = tested.filter(insideOf(history, older, newer)).filter((at) => at !== newer);
  const changesBack = (at: number) =>
    before === after || inside.some((later) => statuses.get(later) === before && history.contains(later, at));
  const cut = inside.find((at) => statuses.get(at) === !before && changesBack(at));
  if (cut !== undefined) return [...between(older, cut), ...between(cut, newer)];
  return [{ older, newer, kind: before === after ? "steady" : after ? "regression" : "fix" }];
}
