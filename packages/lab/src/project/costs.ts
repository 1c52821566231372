import { cumsum, pairs, sort } from "d3-array";
import type { Edge } from "../git/alike.ts";

const SOURCE = /\.(c|cc|cpp|cxx|cu|f|f\d\d|cuf|s)$/i;
export const HEADER = /\.(h|hh|hpp|hxx|cuh|inc|inl|tcc)$|(^|\/)include\//i;

/** The positions from a file's first change up to, but without, its last. */
interface Span {
  first: number;
  last: number;
}

const NEVER: Span = { first: Number.POSITIVE_INFINITY, last: Number.NEGATIVE_INFINITY };

function joined(one: Span, other: Span): Span {
  return { first: Math.min(one.first, other.first), last: Math.max(one.last, other.last) };
}

/**
 * For each of `count` commits, the share of the sources that a move there would compile. A source is compiled if it
 * differs from those of the nearest `built` commits on both sides, and any header is taken to be in every source.
 * `read` are the files that the build reads.
 */
export function buildCosts(count: number, edges: Edge[], built: number[], read: string[]): number[] {
  const sources = new Set(read.filter((path) => SOURCE.test(path)));
  const headers = new Set(read.filter((path) => !sources.has(path) && HEADER.test(path)));
  const steps = new Float64Array(count + 1);
  const add = ({ first, last }: Span, files: number) => {
    if (first >= last || files === 0) return;
    steps[first] = (steps[first] ?? 0) + files / sources.size;
    steps[last] = (steps[last] ?? 0) - files / sources.size;
  };

  for (const [older, newer] of pairs(sort(new Set([0, ...built, count - 1])))) {
    const spans = new Map<string, Span>();
    let ofHeaders = NEVER;
    for (const { commit, changed, sweeping } of edges) {
      if (commit <= older || commit > newer) continue;
      const here = { first: commit, last: commit };
      if (sweeping || changed.some((path) => headers.has(path))) ofHeaders = joined(ofHeaders, here);
      for (const path of changed)
        if (sources.has(path)) spans.set(path, joined(spans.get(path) ?? NEVER, here));
    }
    for (const span of spans.values()) add(joined(span, ofHeaders), 1);
    add(ofHeaders, sources.size - spans.size);
  }
  return [...cumsum(steps.subarray(0, count))];
}
