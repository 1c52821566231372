import { type Plan, required, select } from "@cubisect/model";
import { LOOKS } from "@cubisect/search";
import { named } from "@cubisect/wording";
import type { Answer } from "../failure/criterion.ts";
import type { Investigation } from "../investigation.ts";
import { metricOf } from "../metric/reading.ts";
import { Sampler } from "../metric/sampler.ts";
import { inconclusive } from "../wording.ts";
import { judgeBenchmarks } from "./benchmarks.ts";
import { SIDES, sidesOf } from "./sides.ts";
import { verdictOf } from "./verdict.ts";

/** A round is lost if one of its runs is a warm-up, is disturbed or gives nothing. */
const MOST_LOST_ROUNDS = 50;

/** Runs two candidates in turns, until every benchmark of their suite is settled. */
export async function compare(investigation: Investigation, { axes, pins }: Plan): Promise<Answer> {
  const { request } = investigation;
  const axis = required(axes[0], "The axis of a comparison");
  const ends = [axis.candidates[axis.oldEnd ?? 0], axis.candidates.at(-1)];
  const sampler = new Sampler(investigation, (side) => {
    const candidate = required(ends[side], "A side").id;
    return { level: "axis", candidate, selection: select(pins, axis, candidate) };
  });

  for (let look = 0; ; look++) {
    const looks = metricOf(request).exact ? [1] : LOOKS;
    await takeRounds(sampler, required(looks[look], "The next look"));
    const givenUp = sampler.givenUp(1) ?? sampler.givenUp(0);
    if (givenUp) {
      const why = `Nothing could be measured with ${named(axis, givenUp.candidate)}: ${givenUp.reason}`;
      return { verdict: inconclusive(why) };
    }
    const isLast = sampler.stopped !== undefined || look === looks.length - 1;
    const sides = sidesOf(sampler, axis);
    const benchmarks = judgeBenchmarks(request, sides, isLast);
    if (isLast || sides.failure || !benchmarks.some(({ isOpen }) => isOpen))
      return { verdict: verdictOf(request, sides, benchmarks, sampler.stopped) };
  }
}

/** The order of the two runs reverses each round, so that neither side always has the warmer machine. */
async function takeRounds(sampler: Sampler, wanted: number): Promise<void> {
  for (let lost = 0; !sampler.stopped && !SIDES.some((side) => sampler.givenUp(side)); ) {
    const done = sampler.inTurns(0, 1).length;
    if (done >= wanted) return;
    await sampler.take(done % 2 === 0 ? SIDES : SIDES.toReversed());
    if (sampler.inTurns(0, 1).length === done && ++lost === MOST_LOST_ROUNDS)
      sampler.stopped ??= `${MOST_LOST_ROUNDS} rounds gave no samples that could be compared`;
  }
}
