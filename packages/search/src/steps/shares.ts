// Places a change in the share of runs that have a second speed. Both shares are unknown, and neither need be 0.
import { cumsum, greatest, group, pairs, sort, sum } from "d3-array";
import type { Runs } from "../evidence.ts";
import { fit } from "../rate.ts";
import { differInRate, ODDS_OF_TWO, oddsOfDifferentRates } from "../two-rates.ts";
import { inTurns } from "./confirm.ts";
import { credibleGaps } from "./place.ts";
import { probesBetween } from "./probes.ts";
import type { Sample, Series, Step, Wanted } from "./series.ts";

/** A sample, and whether it has the second speed. */
export interface MarkedSample extends Sample {
  isOutlier: boolean;
}

/** Where the share changes, and the samples that are needed before that can be said. */
export interface ShareChange extends Pick<Step, "from" | "to" | "confidence" | "chances"> {
  wanted: Wanted;
}

/** A job may search several branches, so each search must be this many times surer than the verdict. */
const STRICTER = 10;
/** One run says little about a share, so a round takes this many of a candidate. */
const RUNS = 3;
/** A rerun needs no build, so it is preferred to a new candidate that would tell up to this many times as much. */
const RERUN_WORTH = 2;
/** Once one place is this likely, its two sides are run in turns. Those runs also count towards confirming it. */
const LIKELY = 0.7;

/** An outlier counts as a failure. */
export function runsOf(samples: MarkedSample[]): Runs {
  const failures = sum(samples, ({ isOutlier }) => Number(isOutlier));
  return { failures, passes: samples.length - failures };
}

/** The changes among samples whose oldest and newest candidates differ, old to new. */
export function shareChanges(samples: MarkedSample[], series: Series, confidence: number): ShareChange[] {
  const change = likeliestChange(samples, series, confidence);
  if (change.wanted.length > 0) return [change];
  const further = (side: MarkedSample[]) => {
    const [first = [], ...others] = byCandidate(side).map(([, own]) => own);
    const last = others.at(-1);
    const differ = last && oddsOfDifferentRates(runsOf(first), runsOf(last)) >= ODDS_OF_TWO.toAssume;
    return differ ? shareChanges(side, series, confidence) : [];
  };
  return [
    ...further(samples.filter(({ position }) => position <= change.from)),
    change,
    ...further(samples.filter(({ position }) => position >= change.to)),
  ];
}

function byCandidate(samples: MarkedSample[]): [number, MarkedSample[]][] {
  return sort(
    group(samples, ({ position }) => position),
    ([position]) => position,
  );
}

function likeliestChange(samples: MarkedSample[], series: Series, confidence: number): ShareChange {
  const chances = chancesOf(samples);
  const gaps = credibleGaps(chances, 1 - (1 - confidence) / STRICTER);
  const [from, to] = [Math.min(...gaps.map((gap) => gap.from)), Math.max(...gaps.map((gap) => gap.to))];
  const probes = bestProbes(gaps, series);
  const needed = probes.length > 0 || differInTurns(samples, from, to) ? probes : [from, to];
  const held = sum(gaps, ({ probability }) => probability);
  return { from, to, chances, confidence: Math.min(0.9999, held), wanted: needed.map((at) => [at, RUNS]) };
}

/** How many times better a change of share anywhere explains these runs than one share. */
export function oddsOfChange(samples: MarkedSample[]): number {
  const gaps = oddsOfGaps(samples);
  return (
    sum(gaps, ({ from, to, logOdds }) => (to - from) * Math.exp(logOdds)) /
    sum(gaps, (gap) => gap.to - gap.from)
  );
}

/** For each gap between tested candidates, how much better a change there explains the runs than none. */
function oddsOfGaps(samples: MarkedSample[]) {
  const all = runsOf(samples);
  const unchanged = fit(all).logChance;
  const before = { failures: 0, passes: 0 };
  return pairs(byCandidate(samples), ([from, own], [to]) => {
    const { failures, passes } = runsOf(own);
    before.failures += failures;
    before.passes += passes;
    const after = { failures: all.failures - before.failures, passes: all.passes - before.passes };
    return { from, to, logOdds: fit(before).logChance + fit(after).logChance - unchanged };
  });
}

/** The posterior of the change's place. */
function chancesOf(samples: MarkedSample[]): Step["chances"] {
  const gaps = oddsOfGaps(samples);
  const peak = Math.max(...gaps.map(({ logOdds }) => logOdds));
  const weights = gaps.map(({ from, to, logOdds }) => ({
    from,
    to,
    weight: (to - from) * Math.exp(logOdds - peak),
  }));
  const total = sum(weights, ({ weight }) => weight);
  return weights.map(({ from, to, weight }) => ({ from, to, probability: weight / total }));
}

/** The candidates that come nearest to halving the posterior. There are none once the gaps cannot be narrowed. */
function bestProbes(gaps: Step["chances"], series: Series): number[] {
  // Runs of one side alone would never show that the other has a different share.
  const likely = gaps.find(({ probability }) => probability > LIKELY);
  if (likely && gaps.length > 1 && probesBetween(series, likely.from, likely.to, 1).length === 0) {
    return [likely.from, likely.to];
  }
  const total = sum(gaps, ({ probability }) => probability);
  const evenness = (below: number) => Math.min(below, total - below);
  const upTo = cumsum(gaps, ({ probability }) => probability);
  const options = gaps.flatMap(({ from, to, probability }, index) => {
    const below = upTo[index] ?? total;
    return [
      ...probesBetween(series, from, to, 1).map((at) => ({ at, worth: evenness(below - probability / 2) })),
      ...(index + 1 < gaps.length ? [{ at: to, worth: RERUN_WORTH * evenness(below) }] : []),
    ];
  });
  const best = greatest(options, ({ worth }) => worth);
  return best ? [best.at] : [];
}

/** Whether the two sides' own runs differ. Only those taken side by side count, as the machine may have changed. */
function differInTurns(samples: MarkedSample[], from: number, to: number): boolean {
  const own = (at: number) => samples.filter(({ position }) => position === at);
  const turns = inTurns(own(from), own(to));
  const [older, newer] = [turns.map(([one]) => one), turns.map(([, one]) => one)];
  return differInRate(runsOf(older), runsOf(newer));
}
