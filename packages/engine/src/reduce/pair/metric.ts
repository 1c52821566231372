import { type DetectedChange, findingOf } from "@cubisect/model";
import { measure } from "@cubisect/search";
import type { Investigation } from "../../investigation.ts";
import { precisionOf } from "../../metric/reading.ts";
import { Sampler } from "../../metric/sampler.ts";
import { afresh, type Pair, sidesOf, type Variant } from "./pair.ts";

/** A variant must keep this share of the step. */
const KEPT = 0.5;
const ROUNDS = { least: 3, confirming: 6, most: 12 };

/** The metric steps the same way between the two sides, by at least half as much as on the original. */
export function metricPair(investigation: Investigation, change: DetectedChange): Pair {
  const precision = precisionOf(investigation.request);
  const { good, bad } = sidesOf(change);
  const [low, high] = investigation.request.higherIsBetter ? [bad, good] : [good, bad];
  // Without levels, one side went over the time limit, and must still do so.
  const levels = findingOf(change, "step")?.levels;
  // A time shrinks with the work that is done, so its step is a ratio. A count's step is a difference.
  const isRatio = !precision.exact && levels !== undefined && levels[low] > 0;
  const stepOf = (lower: number, higher: number) => (isRatio ? Math.log(higher / lower) : higher - lower);
  const least = levels ? KEPT * stepOf(levels[low], levels[high]) : Number.POSITIVE_INFINITY;

  const steps = async (variant: Variant, leastRounds: number) => {
    const sampler = new Sampler(investigation, (at) => variant[at === 0 ? low : high]);
    const isLost = () => sampler.givenUp(0) ?? sampler.givenUp(1);
    const measured = () => measure(sampler.series([0, 1]).samples, precision);
    // The higher side alone turns down most variants: they do not build, or leave too little to count.
    await sampler.take([1]);
    if (isLost() || (precision.exact && (measured()[0]?.value ?? least) < least)) return false;
    if (precision.exact) await sampler.take([0]);
    for (let round = 0; ; round++) {
      if (isLost()) return false;
      if (sampler.stopped) return undefined;
      const [lower, higher] = measured();
      if (lower && higher && (precision.exact || round >= leastRounds)) {
        const isLarge = stepOf(lower.value, higher.value) >= least;
        if (precision.exact || !levels) return isLarge;
        const [a, b] = [lower.interval, higher.interval];
        if (a && b && isLarge && stepOf(a[1], b[0]) >= least / 2) return true;
        if (a && b && stepOf(a[0], b[1]) < least) return false;
      }
      if (round === ROUNDS.most) return false;
      await sampler.take(round % 2 === 0 ? [0, 1] : [1, 0]);
    }
  };

  const trials = precision.exact ? 2 : 2 * ROUNDS.most + 3;
  return {
    trials: { holds: trials, confirms: trials },
    holds: (variant) => steps(variant, ROUNDS.least),
    // A noisy metric gets new samples. A new build for each of them would show nothing more.
    confirms: (variant) => steps(precision.exact ? afresh(variant) : variant, ROUNDS.confirming),
  };
}
