import { difference, type Estimate, margin, Z } from "./estimate.ts";
import type { Precision, Sample } from "./series.ts";
import { noiseOf, type Point, type Statistics, statisticsOf } from "./statistics.ts";

export interface Measurement {
  position: number;
  /** Spikes left out. */
  value: number;
  /** 95%. Absent until repeats have shown the noise. */
  interval?: [number, number];
  /** Whether the interval is no wider than --min-change to either side. */
  precise: boolean;
}

function estimateOf(point: Point, stats: Statistics): Estimate {
  const noise = noiseOf(point, stats);
  return { value: point.level, variance: noise, noise };
}

/** Each candidate's value. One whose samples disagree, with no majority yet, has none. */
export function measure(samples: readonly Sample[], precision: Precision): Measurement[] {
  const stats = statisticsOf(samples, precision);
  const { scale, freedom, least } = stats;
  return stats.points.map((point) => {
    const { position, level } = point;
    const value = scale.from(level);
    if (freedom === 0 || scale.isTimeout(level)) return { position, value, precise: scale.isTimeout(level) };
    const off = margin(estimateOf(point, stats), Z.interval, freedom);
    const interval: [number, number] = [scale.from(level - off), scale.from(level + off)];
    return { position, value, interval, precise: off <= least };
  });
}

/** The positions that `resemblance` expects its samples at. */
export const SIDE = { old: 0, new: 1, subject: 2 };

/** Within this share of the step from a side, a value is that side's. */
const NEAR = 0.3;

/** Which side of a step a third environment behaves like. `unsure` asks for more samples. */
export function resemblance(
  samples: readonly Sample[],
  precision: Precision,
): "old" | "new" | "neither" | "unsure" {
  const stats = statisticsOf(samples, precision);
  const [old, now, subject] = [SIDE.old, SIDE.new, SIDE.subject].map((side) =>
    stats.points.find(({ position, support }) => position === side && (precision.exact || support >= 2)),
  );
  if (!old || !now || !subject) return "unsure";
  const step = now.level - old.level;
  if (step === 0) return "neither";
  const way = (subject.level - old.level) / step;
  const fromOld = difference(estimateOf(old, stats), estimateOf(subject, stats));
  const doubt = margin(fromOld, Z.bound, stats.freedom) / Math.abs(step);
  // Going some way past a side is still behaving like it: a mix of two builds need not match either exactly.
  if (way <= NEAR && way >= -1 && way + doubt < 1 - NEAR) return "old";
  if (way >= 1 - NEAR && way <= 2 && way - doubt > NEAR) return "new";
  return doubt < NEAR / 1.5 ? "neither" : "unsure";
}
