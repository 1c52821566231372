import { type DetectedChange, type FindingOf, findingOf } from "@cubisect/model";
import { measure } from "@cubisect/search";
import type { Investigation } from "../../investigation.ts";
import { rounded } from "../../metric/changes.ts";
import { precisionOf } from "../../metric/reading.ts";
import { Sampler } from "../../metric/sampler.ts";
import type { Draft } from "../draft.ts";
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
  const { levels, unit } = findingOf(change, "step") ?? {};
  // A time shrinks with the work that is done, so its step is a ratio. A count's step is a difference.
  const isRatio = !precision.exact && levels !== undefined && levels[low] > 0;
  const stepOf = (lower: number, higher: number) => (isRatio ? Math.log(higher / lower) : higher - lower);
  const least = levels ? KEPT * stepOf(levels[low], levels[high]) : Number.POSITIVE_INFINITY;

  const measuredSteps = new WeakMap<Draft, FindingOf<"step">>();
  const record = ({ draft }: Variant, lower: number, higher: number) => {
    const [from, to] = low === "from" ? [rounded(lower), rounded(higher)] : [rounded(higher), rounded(lower)];
    if (Number.isFinite(higher))
      measuredSteps.set(draft, {
        kind: "step",
        levels: { from, to },
        unit,
        ratio: from === 0 ? null : to / from,
      });
  };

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
        record(variant, lower.value, higher.value);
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
    stepOn: (draft) => measuredSteps.get(draft),
    holds: (variant) => steps(variant, ROUNDS.least),
    // A noisy metric gets new samples. A new build for each of them would show nothing more.
    confirms: (variant) => steps(precision.exact ? afresh(variant) : variant, ROUNDS.confirming),
  };
}
