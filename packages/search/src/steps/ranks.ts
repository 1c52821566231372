// Intervals for the shift between two samples that hold whatever the noise is: spikes, two speeds or a coarse clock.
import { cross, cumsum, median } from "d3-array";

export type Interval = [low: number, high: number];

export interface Shift {
  estimate: number;
  /** The interval that misses the true shift with at most this chance. It is infinite while there are too few pairs. */
  interval(chance: number): Interval;
}

/**
 * The shift from the first to the second values of pairs that were taken side by side. Wilcoxon's signed ranks see through
 * a machine that drifts, and Mann and Whitney's ranks need fewer pairs. Each test gets half of the chance.
 */
export function shiftOf(pairs: [number, number][]): Shift {
  const differences = pairs.map(([from, to]) => to - from);
  const paired = Float64Array.from(
    differences.flatMap((one, index) => differences.slice(index).map((other) => (one + other) / 2)),
  ).sort();
  const unpaired = Float64Array.from(cross(pairs, pairs, ([from], [, to]) => to - from)).sort();
  const tails = tailsFor(pairs.length);
  return {
    estimate: median(paired) ?? 0,
    interval(chance) {
      const [one, other] = [
        trimmed(paired, tails.paired, chance / 2),
        trimmed(unpaired, tails.unpaired, chance / 2),
      ];
      return [Math.max(one[0], other[0]), Math.min(one[1], other[1])];
    },
  };
}

/** What is left of sorted values once as many as the chance allows are taken off each end. */
function trimmed(sorted: Float64Array, tail: Float64Array, chance: number): Interval {
  const count = tail.findIndex((below) => below > chance / 2) - 1;
  return [
    sorted[count] ?? Number.NEGATIVE_INFINITY,
    sorted[sorted.length - 1 - count] ?? Number.POSITIVE_INFINITY,
  ];
}

const knownTails = new Map<number, Record<"paired" | "unpaired", Float64Array>>();

/** For each test, the chance that its statistic is at most 0, 1, 2, … where there is no shift. */
function tailsFor(count: number) {
  const tails = knownTails.get(count) ?? {
    paired: cumsum(signedRanks(count)),
    unpaired: cumsum(rankSums(count)),
  };
  knownTails.set(count, tails);
  return tails;
}

/** Each rank is added or not, with even chances. */
function signedRanks(count: number): number[] {
  let chances = [1];
  for (let rank = 1; rank <= count; rank++) chances = mixed(chances, chances, rank, 0.5);
  return chances;
}

/** The largest of `i + j` values is one of the `i` with the chance `i / (i + j)`, and then lies above all of the `j`. */
function rankSums(count: number): number[] {
  const bySize: number[][] = Array.from({ length: count + 1 }, () => [1]);
  for (let i = 1; i <= count; i++) {
    for (let j = 1; j <= count; j++) bySize[j] = mixed(bySize[j - 1] ?? [], bySize[j] ?? [], j, i / (i + j));
  }
  return bySize[count] ?? [];
}

/** The distribution that is `raised` plus `by` with this chance, and otherwise `plain`. */
function mixed(plain: number[], raised: number[], by: number, chance: number): number[] {
  const result = new Array<number>(raised.length + by);
  for (let sum = 0; sum < result.length; sum++)
    result[sum] = (1 - chance) * (plain[sum] ?? 0) + (sum < by ? 0 : chance * (raised[sum - by] ?? 0));
  return result;
}
