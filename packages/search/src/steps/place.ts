import { cumsum, greatest, pairs, sum } from "d3-array";
import { probesBetween } from "./probes.ts";
import type { Series, StepSettings, Wanted } from "./series.ts";
import { type Shift, sizeOf } from "./shifts.ts";
import { noiseOf, type Point, type Statistics } from "./statistics.ts";

/** The chance that a step lies between two tested candidates. */
export interface Gap {
  from: Point;
  to: Point;
  probability: number;
}

/** A spike's size is taken to be spread over this much of the scale, or twice the step if that is more. */
const SPIKE_SPREAD = 0.4;

/** The posterior of a step's place, given the levels on its two sides. */
export function gapsOf(shift: Shift, stats: Statistics): Gap[] {
  const points = [...shift.left.points, ...shift.right.points];
  const spikeSpread = Math.max(SPIKE_SPREAD, 2 * Math.abs(sizeOf(shift).value));
  // The levels and the noise are estimates too.
  const caution = 1 + 3 / Math.max(1, stats.freedom);
  const likelihood = (point: Point, level: number) => {
    const variance = caution * noiseOf(point, stats) + stats.scatter;
    const normal =
      Math.exp(-((point.level - level) ** 2) / (2 * variance)) / Math.sqrt(2 * Math.PI * variance);
    return Math.log(normal + Math.max(1e-12, stats.spikeOdds ** point.support) / spikeSpread);
  };
  const forOld = cumsum(
    points,
    (point) =>
      likelihood(point, shift.left.at(point.position).value) -
      likelihood(point, shift.right.at(point.position).value),
  );
  const peak = Math.max(...forOld.slice(0, -1));
  const gaps = pairs(points).map(([from, to], index) => {
    const probability = (to.position - from.position) * Math.exp((forOld[index] ?? 0) - peak);
    return { from, to, probability };
  });
  const total = sum(gaps, ({ probability }) => probability);
  return gaps.map((gap) => ({ ...gap, probability: gap.probability / total }));
}

/** The run of gaps, grown from the likeliest, that holds the step with the wanted confidence. */
export function credibleGaps<T extends { probability: number }>(gaps: T[], confidence: number): T[] {
  const chance = (index: number) => gaps[index]?.probability ?? -1;
  let first = greatest(gaps.keys(), chance) ?? 0;
  let last = first;
  for (let held = chance(first); held < confidence && last - first + 1 < gaps.length; ) {
    const reach = (start: number, end: number) => sum(gaps.slice(start, end), (gap) => gap.probability);
    const earlier = first > 0 && reach(0, first) >= reach(last + 1, gaps.length);
    held += chance(earlier ? --first : ++last);
  }
  return gaps.slice(first, last + 1);
}

/** The samples that would narrow these gaps most. There are none once neither builds nor reruns can help. */
export function narrow(
  gaps: Gap[],
  shift: Shift,
  stats: Statistics,
  series: Series,
  { parallel }: StepSettings,
): Wanted {
  const { noise, scatter } = stats;
  const total = sum(gaps, ({ probability }) => probability);
  const before = cumsum(gaps, ({ probability }) => probability / total);
  // Enough runs to tell the two levels apart more often than not.
  const runs = Math.ceil(noise / sizeOf(shift).value ** 2) || 1;
  const again = ({ position, kept }: Point) => [position, Math.max(runs, kept.length >> 2)] as const;
  const blurred = (point: Point) =>
    noiseOf(point, stats) > scatter / 3 || stats.spikeOdds ** point.support > 1e-4;

  const options = gaps.flatMap(({ from, to, probability }, index) => {
    const share = probability / total;
    const below = before[index] ?? 1;
    const probes = probesBetween(series, from.position, to.position, share > 0.9 ? parallel : 1);
    // A trial gives most information where it halves the posterior.
    const evenness = (split: number) => Math.min(split, 1 - split);
    return [
      { wanted: probes.map((at) => [at, runs] as const), worth: evenness(below - share / 2) },
      // A rerun needs no build.
      { wanted: index + 1 < gaps.length && blurred(to) ? [again(to)] : [], worth: 1.3 * evenness(below) },
    ];
  });
  const possible = options.filter(({ wanted }) => wanted.length > 0);
  return greatest(possible, ({ worth }) => worth)?.wanted ?? [];
}
