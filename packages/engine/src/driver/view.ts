import type { SearchView } from "@cubisect/model";
import type { SearchRange } from "./range.ts";

/** The probability that a change is at one of these groups, which are equally likely. */
export interface Chance {
  members: Int32Array | number[];
  probability: number;
}

/** How many untested candidates the picture of a long axis shows. */
const SAMPLE = 100;

export function viewOf(range: SearchRange, chances: Chance[]): SearchView {
  const { groups, newEnd } = range;
  const byPosition = new Float64Array(newEnd + 1);
  const shown = new Set(range.entries.map(({ position }) => position));
  for (const { members, probability } of chances) {
    const each = probability / members.length;
    for (const member of members) {
      const position = groups.first(member);
      byPosition[position] = (byPosition[position] ?? 0) + each;
      // A point's probability covers all since the previous point, so a sole suspect needs its neighbour shown.
      if (members.length === 1) shown.add(Math.max(0, position - 1)).add(position);
    }
  }
  for (let step = 0; step <= SAMPLE; step++) shown.add(Math.round((step * newEnd) / SAMPLE));

  let next = 0;
  const points = [...shown]
    .sort((a, b) => a - b)
    .map((position) => {
      let total = 0;
      while (next <= position) total += byPosition[next++] ?? 0;
      return { candidate: range.idOf(position), position, probability: Math.min(1, total) };
    });
  return { level: range.scope.level, axis: range.axis.name, total: newEnd + 1, points };
}
