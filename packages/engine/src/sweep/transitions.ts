import type { Axis, DetectedChange } from "@cubisect/model";
import { candidatesBetween, type History, mainPath } from "@cubisect/search";
import { pairs } from "d3-array";
import { historyOf } from "../driver/groups.ts";

/** For each candidate of an axis, whether it fails. It is undefined for one that gave no evidence. */
export type Failing = (boolean | undefined)[];

/** A change between positions of an axis. */
export interface Transition {
  kind: DetectedChange["kind"];
  from: number;
  to: number;
  suspects: number[];
}

/** Finds each candidate that behaves unlike all of its nearest ancestors that gave evidence. */
export function transitionsAlong(axis: Axis, failing: Failing): Transition[] {
  const history = historyOf(axis);
  const transition = (from: number, to: number, suspects: number[]): Transition => ({
    kind: failing[to] ? "regression" : "fix",
    from,
    to,
    suspects,
  });
  const found = failing.flatMap((fails, to) => {
    if (fails === undefined) return [];
    const { known, gap } = nearestKnown(history, failing, to);
    const [from] = known;
    if (from === undefined || known.some((at) => failing[at] === fails)) return [];
    return transition(from, to, [...gap.sort((a, b) => a - b), to]);
  });
  // A change may also come in through a branch whose own start cannot be compared with anything.
  const path = mainPath(history, axis.oldEnd, failing.length - 1).filter((at) => failing[at] !== undefined);
  const unexplained = pairs(path)
    .filter(([from, to]) => failing[from] !== failing[to])
    .map(([from, to]) => transition(from, to, candidatesBetween(history, from, to)))
    .filter(({ suspects }) => !found.some(({ to }) => suspects.includes(to)));
  return [...found, ...unexplained].sort((a, b) => a.to - b.to);
}

/** Walks back from a candidate through the gap of those that gave no evidence, to the first that gave some. */
function nearestKnown(history: History, failing: Failing, start: number) {
  const reached = new Set(history.parentsOf(start));
  const [known, gap]: [number[], number[]] = [[], []];
  for (const at of reached) {
    if (failing[at] !== undefined) {
      known.push(at);
      continue;
    }
    gap.push(at);
    for (const parent of history.parentsOf(at)) reached.add(parent);
  }
  return { known, gap };
}
