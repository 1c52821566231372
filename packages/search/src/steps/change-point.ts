import { greatest, median, pairs, range, sum } from "d3-array";
import { deviationFrom, scaleFor } from "./scale.ts";

/** How many deviations make a shift worth a rerun. The rerun, not this, keeps false alerts away. */
const SUSPICIOUS = 3.5;

/** The noise is not judged from fewer points than this. Until then any shift of --min-change is rerun. */
const FEWEST_FOR_NOISE = 6;

/** In a larger suite, some noisy benchmark spikes at almost every point. There a level must show at two points. */
const SMALL_SUITE = 10;

/**
 * Looks for a lasting shift in a watch's values, oldest first, from `start` on; those before it only show the
 * noise. Returns the last point that is still clearly at the old level. The values may be one of `suiteSize` benchmarks.
 */
export function changePoint(
  values: readonly number[],
  start: number,
  minChange: number,
  suiteSize = 1,
): number | undefined {
  const scale = scaleFor(values.map((value) => ({ position: 0, value, round: 0 })));
  const all = values.map(scale.to);
  const deviation = all.length < FEWEST_FOR_NOISE ? 0 : deviationFrom(pairs(all, (a, b) => b - a));
  const least = 0.95 * Math.log1p(minChange);
  const isSpiky = suiteSize > SMALL_SUITE && deviation > least / 4;
  const levels = isSpiky
    ? withoutSpikes(all, deviation).slice(start)
    : withoutSpikes(all.slice(start), deviation);
  const count = levels.length;
  const total = sum(levels);
  const splits = range(1, count).map((split) => {
    const before = sum(levels.slice(0, split));
    const after = (total - before) / (count - split);
    const shift = after - before / split;
    return { split, after, shift, strength: Math.abs(shift) * Math.sqrt((split * (count - split)) / count) };
  });
  const best = greatest(splits, ({ strength }) => strength);
  const latest = levels.at(-1);
  // The more benchmarks there are, the further the noise of one of them strays.
  const suspicious = Math.sqrt(SUSPICIOUS ** 2 + 2 * Math.log(suiteSize));
  if (!best || latest === undefined || Math.abs(best.shift) < least || best.strength < suspicious * deviation)
    return undefined;
  const hasLasted = best.split < count - 1 && Math.abs(latest - (all.at(-2) ?? latest)) < 3 * deviation;
  if (isSpiky && !hasLasted) return undefined;

  const stillThere = Math.sign(best.shift) * (best.after - latest) < Math.abs(best.shift) / 2;
  if (!stillThere) return undefined;
  // Noise blurs where the shift is, so err towards older points: going back too far costs the bisection one more
  // build, while not going far enough loses the alert.
  const earliest = splits.find(({ strength }) => strength ** 2 >= best.strength ** 2 - 9 * deviation ** 2);
  const old = levels
    .slice(0, earliest?.split)
    .findLastIndex((level) => Math.sign(best.shift) * (best.after - level) >= least);
  return start + Math.max(0, old);
}

/** A point far from both its neighbours takes their level. The last has only one, so it stays. */
function withoutSpikes(levels: number[], deviation: number): number[] {
  return levels.map((level, index) => {
    if (index === 0 || index === levels.length - 1) return level;
    const middle = median(levels.slice(index - 1, index + 2)) ?? level;
    return Math.abs(level - middle) > 3 * deviation ? middle : level;
  });
}
