// Compares two candidates on many benchmarks at once, with one limit on the chance of any false alarm.
import { median } from "d3-array";
import { type Interval, shiftOf } from "./ranks.ts";
import { scaleFor } from "./scale.ts";
import type { Precision } from "./series.ts";

/** The samples are looked at after these numbers of rounds. Each look is a chance of a false alarm, so there are few. */
export const LOOKS = [5, 8, 10, 12, 15, 19, 24, 30, 40, 55, 75, 100];

/** From this many rounds on, or with no more to come, a benchmark is unchanged if a change of this share is ruled out. */
const GOOD_ENOUGH = { rounds: 30, share: 0.05 };

export interface SuiteSettings extends Precision {
  confidence: number;
  /** How many benchmarks the suite has. */
  size: number;
  /** No more samples will come. */
  isLast: boolean;
}

export interface Difference {
  /** More samples may settle one that is `unsure`, and will not settle one that is `too-noisy`. */
  kind: "higher" | "lower" | "same" | "unsure" | "too-noisy";
  levels: { from: number; to: number };
  /** The 95% interval of the new level, given the old. */
  interval: Interval;
  /** A change of more than this share would have shown. */
  ruledOut: number;
}

/** How one benchmark differs, given its old and new value in each round. */
export function differenceOf(values: [number, number][], settings: SuiteSettings): Difference {
  const { minChange, exact, confidence, size, isLast } = settings;
  const scale = scaleFor(
    values.flatMap((pair, round) => pair.map((value, position) => ({ position, value, round }))),
  );
  const pairs = values.map(([from, to]): [number, number] => [scale.to(from), scale.to(to)]);
  const shift = shiftOf(pairs);
  const within = (chance: number): Interval =>
    exact ? [shift.estimate, shift.estimate] : shift.interval(chance);
  const isReal = (chance: number) => within(chance)[0] > 0 || within(chance)[1] < 0;

  const [low, high] = within(0.05);
  const estimate = Math.max(low, Math.min(high, shift.estimate));
  const level = median(pairs, ([from]) => from) ?? 0;
  const valueAt = (distance: number) => (Number.isFinite(distance) ? scale.from(level + distance) : distance);
  const ruledOut = Math.expm1(Math.max(Math.abs(low), Math.abs(high)));

  const kindOf = (): Difference["kind"] => {
    // A change of exactly --min-change measures a little less half of the time.
    const matters = Math.abs(estimate) >= (exact ? 1 : 0.7) * Math.log1p(minChange);
    // A budget that ends between two looks adds one more.
    if (matters && isReal((1 - confidence) / size / (LOOKS.length + 1)))
      return estimate > 0 ? "higher" : "lower";
    if (ruledOut < minChange || exact) return "same";
    const isSuspect = matters && isReal(Math.min(0.02, 0.2 / size));
    if (isSuspect || (values.length < GOOD_ENOUGH.rounds && !isLast)) return "unsure";
    if (ruledOut < GOOD_ENOUGH.share) return "same";
    const atBest = ruledOut * Math.sqrt(values.length / Math.max(...LOOKS));
    return atBest < Math.max(minChange, GOOD_ENOUGH.share) || isLast ? "unsure" : "too-noisy";
  };
  return {
    kind: kindOf(),
    levels: { from: valueAt(0), to: valueAt(estimate) },
    interval: [valueAt(low), valueAt(high)],
    ruledOut,
  };
}
