import { pairs, range } from "d3-array";
import { bestSplit } from "../gaps.ts";
import type { Series, Wanted } from "./series.ts";

/** `count` positions that cut the gap between two others evenly, or all that lie in it. */
function spread(from: number, to: number, count: number): number[] {
  const parts = Math.min(count + 1, to - from);
  return range(1, parts).map((part) => from + Math.round((part * (to - from)) / parts));
}

export function once(positions: number[]): Wanted {
  return positions.map((position) => [position, 1]);
}

/** The untested candidates that make `size` evenly spread ones from `from` to `to`, ends included. */
export function survey({ samples, untestable }: Series, from: number, to: number, size: number): number[] {
  const tried = new Set([...samples.map(({ position }) => position), ...untestable]);
  const known = [...new Set([from, to, ...tried])]
    .filter((at) => at >= from && at <= to)
    .sort((a, b) => a - b);
  const spacing = (to - from) / (size - 1);
  const inner = pairs(known).flatMap(([a, b]) =>
    b - a > Math.ceil(spacing) ? spread(a, b, Math.ceil((b - a) / spacing - 1e-9) - 1) : [],
  );
  return [...new Set([from, to, ...inner])].filter((position) => !tried.has(position));
}

/** Up to `count` candidates to try between two that gave values. Near untestable ones, it is one at a time. */
export function probesBetween({ untestable }: Series, from: number, to: number, count: number): number[] {
  if (![...untestable].some((at) => at > from && at < to)) return spread(from, to, count);
  const suspects = Int32Array.from(range(from + 1, to + 1));
  const contained = suspects.map((at) => at - from);
  const probe = bestSplit({ suspects, contained }, 0.5, untestable, (at) => !untestable.has(at));
  return probe === undefined ? [] : [probe];
}
