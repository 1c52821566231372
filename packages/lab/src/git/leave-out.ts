import { type Axis, type Candidate, required } from "@cubisect/model";

export function parentsAt(candidates: Candidate[], position: number): number[] {
  return candidates[position]?.parents ?? (position > 0 ? [position - 1] : []);
}

/**
 * The axis without some commits. Each commit that stays gets its nearest ancestors that stay for parents, and the
 * commits in between as `leftOut`, which makes them suspects whenever it is one.
 */
export function leaveOut(axis: Axis, isLeftOut: (position: number) => boolean): Axis {
  const { candidates } = axis;
  const kept: Candidate[] = [];
  /** For each position, the nearest kept commits that it contains. That of a kept commit is itself. */
  const nearest: number[][] = [];
  /** For a commit that is left out, the first kept commit that contains it. */
  const keptAfter = new Map<number, number>();
  const nearestTo = (position: number) => required(nearest[position], "A parent");

  const contain = (commits: number[], ancestor: number) => {
    const reached = new Set(commits);
    for (const at of reached) {
      if (at === ancestor) return true;
      if (at > ancestor) for (const parent of parentsAt(kept, at)) reached.add(parent);
    }
    return false;
  };
  const withoutAncestors = (commits: number[]) =>
    commits.filter(
      (one) =>
        !contain(
          commits.filter((other) => other !== one),
          one,
        ),
    );

  /** Those that a kept parent contains have been that parent's suspects. */
  const leftOutBefore = (position: number, parents: number[]) => {
    const reached = new Set(parentsAt(candidates, position));
    const between: number[] = [];
    for (const at of reached) {
      const after = keptAfter.get(at);
      if (!isLeftOut(at) || (after !== undefined && contain(parents, after))) continue;
      between.push(at);
      keptAfter.set(at, after ?? kept.length);
      for (const parent of parentsAt(candidates, at)) reached.add(parent);
    }
    return between.sort((a, b) => a - b).map((at) => required(candidates[at], "A commit"));
  };

  candidates.forEach(({ id, leftOut: own = [] }, position) => {
    const direct = parentsAt(candidates, position);
    const reached = [...new Set(direct.flatMap(nearestTo))];
    const parents = direct.some(isLeftOut) || isLeftOut(position) ? withoutAncestors(reached) : reached;
    if (isLeftOut(position)) {
      nearest.push(parents);
      return;
    }
    const between = leftOutBefore(position, parents).flatMap(({ id, leftOut = [] }) => [...leftOut, id]);
    const leftOut = [...between, ...own];
    nearest.push([kept.length]);
    kept.push({ id, parents, ...(leftOut.length > 0 && { leftOut }) });
  });
  return {
    ...axis,
    candidates: kept,
    oldEnd: axis.oldEnd === undefined ? undefined : nearestTo(axis.oldEnd)[0],
  };
}
