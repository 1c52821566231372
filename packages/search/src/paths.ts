import { range } from "d3-array";
import type { History } from "./history.ts";

/**
 * The main path from the old end to the new end, which follows first parents wherever it can. If the old end is
 * on a branch of its own, the commit where the two ends meet comes second. With no old end, it starts at a root.
 */
export function mainPath(history: History, oldEnd: number | undefined, newEnd: number): number[] {
  if (oldEnd === undefined) return pathTo(history, newEnd, () => true);
  let fork = oldEnd;
  while (fork >= 0 && !(history.contains(oldEnd, fork) && history.contains(newEnd, fork))) fork--;
  const afterFork = fork < 0 ? undefined : history.descendants(fork);
  const path = pathTo(history, newEnd, (parent) => !afterFork || afterFork[parent] === 1);
  return path[0] === oldEnd ? path : [oldEnd, ...path];
}

export function isMergeInto(history: History, parent: number, merge: number): boolean {
  const parents = history.parentsOf(merge);
  return parents.length > 1 && parents.includes(parent);
}

/** The branches that a merge adds to its parent `from`. Each path starts at the commit that it forked from. */
export function mergedBranches(history: History, from: number, merge: number): number[][] {
  return history
    .parentsOf(merge)
    .filter((tip) => !history.contains(from, tip))
    .map((tip) => pathTo(history, tip, (_, child) => !history.contains(from, child)))
    .filter((path) => path.length > 1);
}

/** Every candidate that only one of the two contains, with `to` last. */
export function candidatesBetween(history: History, from: number, to: number): number[] {
  const differs = (at: number) => at !== to && history.contains(from, at) !== history.contains(to, at);
  return [...range(Math.max(from, to) + 1).filter(differs), to];
}

/** Walks back from `tip` by the first parent that is allowed, and gives the path from old to new. */
function pathTo(history: History, tip: number, allowed: (parent: number, child: number) => boolean) {
  const path: number[] = [];
  for (let at: number | undefined = tip; at !== undefined; at = history.firstParentOf(at, allowed))
    path.push(at);
  return path.reverse();
}
