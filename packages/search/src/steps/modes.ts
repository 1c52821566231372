// Some runs may have a second speed. A candidate's level leaves those out as spikes, so their share is compared here.
import { mean, median, sum } from "d3-array";
import type { Runs } from "../evidence.ts";
import { ODDS_OF_TWO, oddsOfDifferentRates } from "../two-rates.ts";
import { difference, type Estimate, Z } from "./estimate.ts";
import type { Sample, Series, Step, StepSettings, Wanted } from "./series.ts";
import { oddsOfChange, runsOf, type ShareChange, shareChanges } from "./shares.ts";
import { outlierLimit, type Statistics } from "./statistics.ts";

/** A verdict of no change must rule out that the two ends' shares of outliers differ by this much. */
const SHARE_TO_RULE_OUT = 0.25;
/** The runs of each end that this takes, if no run of the job was an outlier and if some were. */
const END_RUNS = { steady: 12, spiky: 32 };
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
  const positions = all.map(({ position }) => position);
  const ends = [Math.min(...positions), Math.max(...positions)] as const;
  const samplesAt = (at: number) => all.filter(({ position }) => position === at);
  const [oldEnd, newEnd] = [samplesAt(ends[0]), samplesAt(ends[1])];
  const level = all.map(({ value }) => value).sort((a, b) => a - b)[all.length >> 1] ?? Number.NaN;
  const distanceOf = ({ value }: Sample) => Math.abs(value - level);
  const marked = (samples: Sample[], limit: number) =>
    samples.map((sample) => ({ isOutlier: distanceOf(sample) > limit, ...sample }));
  const limit = outlierLimit(all, stats);
  const [older, newer] = [runsOf(marked(oldEnd, limit)), runsOf(marked(newEnd, limit))];

  const odds = oddsOfDifferentRates(older, newer);
  const shift = difference(meanOf(oldEnd), meanOf(newEnd));
  const isShifted = Math.abs(shift.value) >= Math.max(0.7 * stats.least, Z.bound * Math.sqrt(shift.variance));
  // Once the ends' means differ, the candidates between them may supply the rest of the evidence.
  if (
    odds < ODDS_OF_TWO.toAssume &&
    !(isShifted && odds > 1 && oddsOfChange(marked(all, limit)) >= ODDS_OF_TWO.toAssume)
  ) {
    const { failures } = runsOf(marked(all, limit));
    const runs = Math.min(countOf(older), countOf(newer));
    const isAlike =
      runs >= (failures > 0 ? END_RUNS.spiky : END_RUNS.steady) && odds < 1 && haveLikeShares(older, newer);
    const wanted: Wanted = isAlike ? [] : ends.map((position) => [position, 2]);
    return { wanted, steps: [], isDoubtful: !isAlike && failures > 1 && failures >= COMMON * all.length };
  }

  // Runs that scatter more to both sides are no change in the metric.
  if (!isShifted) return { wanted: [], steps: [], isDoubtful: false };

  // A spike that is nearer to the usual level than to the second speed does not count as that speed.
  const distances = (shareOf(newer) > shareOf(older) ? newEnd : oldEnd).map(distanceOf);
  const secondSpeed = median(distances.filter((distance) => distance > limit)) ?? limit;
  const changes = shareChanges(marked(all, Math.max(limit, secondSpeed / 2)), series, settings.confidence);
  const steps = changes.map((change, index) => {
    const [start, end] = [changes[index - 1]?.to ?? ends[0], changes[index + 1]?.from ?? ends[1]];
    return stepOf(
      change,
      series.samples.filter(({ position }) => position >= start && position <= end),
    );
  });
  return { wanted: changes.flatMap(({ wanted }) => wanted), steps, isDoubtful: false };
}

/** The step's levels are the means of the samples on its two sides. */
function stepOf({ wanted, ...place }: ShareChange, samples: Sample[]): Step {
  const before = meanOf(samples.filter(({ position }) => position <= place.from));
  const after = meanOf(samples.filter(({ position }) => position >= place.to));
  const off = Z.interval * Math.sqrt(before.variance + after.variance);
  return {
    ...place,
    drift: false,
    isOfShare: true,
    settled: wanted.length === 0,
    levels: { from: before.value, to: after.value },
    interval: [after.value - off, after.value + off],
  };
}

function countOf({ passes, failures }: Runs): number {
  return passes + failures;
}

function shareOf(runs: Runs): number {
  return (runs.failures + 0.5) / (countOf(runs) + 1);
}

function haveLikeShares(a: Runs, b: Runs): boolean {
  const variance = sum([a, b], (runs) => (shareOf(runs) * (1 - shareOf(runs))) / countOf(runs));
  return Math.abs(shareOf(a) - shareOf(b)) + Z.bound * Math.sqrt(variance) < SHARE_TO_RULE_OUT;
}

/** The mean with the outliers left in, and its variance. */
function meanOf(samples: Sample[]): Estimate {
  const values = samples.map(({ value }) => value);
  const value = mean(values) ?? Number.NaN;
  const variance = sum(values, (one) => (one - value) ** 2) / values.length ** 2;
  return { value, variance, noise: variance };
}
