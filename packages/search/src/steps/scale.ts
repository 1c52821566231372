import { group, min, pairs } from "d3-array";
import type { Sample } from "./series.ts";

/** Maps values to where equal shares are equal distances, and back. */
export interface Scale {
  to(value: number): number;
  from(level: number): number;
  /** Whether a level stands for runs that were too slow to be measured. */
  isTimeout(level: number): boolean;
  /** What share of the value at `level` a distance is. */
  share(distance: number, level: number): number;
}

/** How far past every measured value a timeout is put: a factor of about 3,000. */
const TIMEOUT_DISTANCE = 8;

/** Within this many deviations of zero, a share of the value is lost in the noise. */
const NEAR_ZERO = 50;

/** The standard deviation of normal noise, from differences of independent samples. Spikes don't affect it. */
export function deviationFrom(differences: number[]): number {
  const sizes = differences.map(Math.abs).sort((a, b) => a - b);
  // The lower of two middle values: a spike is in two differences, which may be half of them.
  return (sizes[(sizes.length - 1) >> 1] ?? 0) / (0.6745 * Math.SQRT2);
}

/** The differences between successive samples of the same candidate. */
export function repeatDifferences(samples: readonly Sample[]): number[] {
  const candidates = [...group(samples, ({ position }) => position).values()];
  return candidates.flatMap((own) => pairs(own, (a, b) => b.value - a.value));
}

/** Logarithmic, but straight near zero where the values reach or cross it. */
export function scaleFor(samples: readonly Sample[]): Scale {
  const finite = samples.filter(({ value }) => Number.isFinite(value));
  const values = finite.map(({ value }) => value).sort((a, b) => a - b);
  const [lowest = 1, highest = 1] = [values[0], values.at(-1)];
  const smallest = min(values, (value) => Math.abs(value) || undefined) ?? 1;
  const knee =
    lowest > 0 || highest < 0
      ? smallest * 1e-6
      : Math.max(smallest / 10, NEAR_ZERO * deviationFrom(repeatDifferences(finite)));
  const bend = (value: number) => Math.asinh(value / knee);
  const [floor, ceiling] = [bend(lowest) - TIMEOUT_DISTANCE, bend(highest) + TIMEOUT_DISTANCE];
  const isTimeout = (level: number) =>
    level < floor + TIMEOUT_DISTANCE / 2 || level > ceiling - TIMEOUT_DISTANCE / 2;
  return {
    to: (value) => Math.max(floor, Math.min(ceiling, bend(value))),
    from: (level) =>
      isTimeout(level) ? (level > bend(highest) ? Infinity : -Infinity) : knee * Math.sinh(level),
    isTimeout,
    share: (distance, level) => Math.sinh(Math.abs(level) + distance) / Math.sinh(Math.abs(level)) - 1,
  };
}
