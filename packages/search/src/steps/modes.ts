// Some runs may have a second speed. A candidate's level leaves those out as spikes, so their share is compared here.
import { group, mean, quantile, sum } from "d3-array";
import { advise } from "../advise.ts";
import type { Runs, Tally } from "../evidence.ts";
import { History } from "../history.ts";
import { oddsOfDifferentRates } from "../two-rates.ts";
import { difference, type Estimate, Z } from "./estimate.ts";
import { once } from "./probes.ts";
import { repeatDifferences } from "./scale.ts";
import type { Sample, Series, Step, StepSettings, Wanted } from "./series.ts";
import { SPIKE_DEVIATIONS, type Statistics } from "./statistics.ts";

/** A verdict of no change must rule out that the two ends' shares of outliers differ by this much. */
const SHARE_TO_RULE_OUT = 0.25;
/** The runs of each end that this takes, if no run of the job was an outlier and if some were. */
const END_RUNS = { steady: 12, spiky: 32 };
/** The ends differ once two shares explain their runs this many times better than one. */
const ODDS_OF_TWO = 1000;
/** Outliers that are at least this common leave a search that is cut short without a verdict. */
const COMMON = 0.08;

export interface ModeChange {
  wanted: Wanted;
  steps: Step[];
  /** Outliers are common, and the ends have not been shown to have the same share of them. */
  isDoubtful: boolean;
}

/** Looks for a change in how often a run lies far from the usual level. */
export function modeChangeOf(series: Series, stats: Statistics, settings: StepSettings): ModeChange {
  const all = series.samples.map((sample) => ({ ...sample, value: stats.scale.to(sample.value) }));
  const samplesAt = group(all, ({ position }) => position);
  const ends = [Math.min(...samplesAt.keys()), Math.max(...samplesAt.keys())] as const;
  const valuesAt = (position: number) => (samplesAt.get(position) ?? []).map(({ value }) => value);
  const isOutlier = outlierTest(all, stats);
  const tallyOf = (values: number[]): Tally => {
    const failures = values.filter(isOutlier).length;
    return { failures, passes: values.length - failures, repeatSeconds: 1 };
  };
  const runsAt = (position: number) => tallyOf(valuesAt(position));
  const [older, newer] = [runsAt(ends[0]), runsAt(ends[1])];

  const odds = oddsOfDifferentRates(older, newer);
  if (odds < ODDS_OF_TWO) {
    const { failures } = tallyOf(all.map(({ value }) => value));
    const runs = Math.min(countOf(older), countOf(newer));
    const isAlike =
      runs >= (failures > 0 ? END_RUNS.spiky : END_RUNS.steady) && odds < 1 && haveLikeShares(older, newer);
    const wanted: Wanted = isAlike ? [] : ends.map((position) => [position, 2]);
    return { wanted, steps: [], isDoubtful: !isAlike && failures > 1 && failures >= COMMON * all.length };
  }

  // Runs that scatter more to both sides are no change in the metric.
  const shift = difference(meanOf(valuesAt(ends[0])), meanOf(valuesAt(ends[1])));
  if (Math.abs(shift.value) < Math.max(0.7 * stats.least, Z.bound * Math.sqrt(shift.variance))) {
    return { wanted: [], steps: [], isDoubtful: false };
  }

  // From here on, an outlier is a flaky failure.
  const { wanted, boundaries, open } = advise({
    history: new History(series.count, (at) => (at > 0 ? [at - 1] : [])),
    oldEnd: ends[0],
    newEnd: ends[1],
    tallies: new Map([
      ...[...samplesAt.keys()].map((at) => [at, runsAt(at)] as const),
      ...[...series.untestable].map((at) => [at, { passes: 0, failures: 0 }] as const),
    ]),
    pending: [],
    built: new Set(),
    certain: false,
    seconds: { build: 1, run: 1 },
    parallel: settings.parallel,
    confidence: settings.confidence,
  });
  const stepBetween = (from: number, to: number, confidence: number, settled: boolean): Step => {
    const valuesOf = (isOnSide: (position: number) => boolean) =>
      series.samples.filter(({ position }) => isOnSide(position)).map(({ value }) => value);
    const [before, after] = [meanOf(valuesOf((at) => at <= from)), meanOf(valuesOf((at) => at >= to))];
    const off = Z.interval * Math.sqrt(before.variance + after.variance);
    return {
      from,
      to,
      drift: false,
      settled,
      confidence,
      levels: { from: before.value, to: after.value },
      interval: [after.value - off, after.value + off],
      chances: [{ from, to, probability: confidence }],
    };
  };
  if (boundaries.length === 0 || open.length > 0) {
    return {
      wanted: once(wanted),
      steps: [stepBetween(...ends, settings.confidence, false)],
      isDoubtful: false,
    };
  }
  // The two sides are run in turns before the step is named.
  const isConfirmed = (...sides: number[]) => sides.every((at) => countOf(runsAt(at)) >= END_RUNS.steady);
  const sides = boundaries.flatMap(({ from, to }) => (isConfirmed(from, to) ? [] : [from, to]));
  const steps = boundaries.map(({ from, to, confidence }) =>
    stepBetween(from, to, confidence, isConfirmed(from, to)),
  );
  return { wanted: once([...wanted, ...sides]), steps, isDoubtful: false };
}

/** Whether a value is far from the middle one. The noise is told from the closest repeats, which share a speed. */
function outlierTest(samples: Sample[], { noise, least }: Statistics): (value: number) => boolean {
  const level = samples.map(({ value }) => value).sort((a, b) => a - b)[samples.length >> 1] ?? Number.NaN;
  // With normal noise, a quarter of the repeats differ by less than 0.45 deviations. Half that is allowed for.
  const closest = quantile(repeatDifferences(samples), 0.25, (one) => Math.abs(one)) ?? Infinity;
  const limit = Math.max(least, SPIKE_DEVIATIONS * Math.min(Math.sqrt(noise), closest / 0.225));
  return (value) => Math.abs(value - level) > limit;
}

function countOf({ passes, failures }: Runs): number {
  return passes + failures;
}

function haveLikeShares(a: Runs, b: Runs): boolean {
  const shareOf = (runs: Runs) => (runs.failures + 0.5) / (countOf(runs) + 1);
  const variance = sum([a, b], (runs) => (shareOf(runs) * (1 - shareOf(runs))) / countOf(runs));
  return Math.abs(shareOf(a) - shareOf(b)) + Z.bound * Math.sqrt(variance) < SHARE_TO_RULE_OUT;
}

/** The mean with the outliers left in, and its variance. */
function meanOf(values: number[]): Estimate {
  const value = mean(values) ?? Number.NaN;
  const variance = sum(values, (one) => (one - value) ** 2) / values.length ** 2;
  return { value, variance, noise: variance };
}
