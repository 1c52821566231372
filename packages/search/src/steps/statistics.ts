import { group, mean, median, pairs, quantile, sum, variance } from "d3-array";
import { deviationFrom, repeatDifferences, type Scale, scaleFor } from "./scale.ts";
import type { Precision, Sample } from "./series.ts";

/** One tested candidate. Its values are on the logarithmic scale. */
export interface Point {
  position: number;
  level: number;
  samples: Sample[];
  /** Its samples without the spikes. */
  kept: Sample[];
  /** How many more samples agree with the level than not. */
  support: number;
  /** The variance of its own samples, where there are enough to tell; else 0. */
  spread: number;
}

/** What the samples say of each candidate, and of the noise. */
export interface Statistics {
  scale: Scale;
  exact: boolean;
  /** `--min-change`, on the scale. */
  least: number;
  points: Point[];
  /** Candidates whose samples disagree, with no majority yet. */
  disputed: number[];
  /** The variance between runs of one candidate, and the degrees of freedom that it was learned from. */
  noise: number;
  freedom: number;
  /** The variance between builds of the same code. No number of runs lessens it. */
  scatter: number;
  /** The odds that a sample is a spike. */
  spikeOdds: number;
}

const SPIKE_DEVIATIONS = 3.5;

export function statisticsOf(samples: readonly Sample[], { minChange, exact }: Precision): Statistics {
  const scale = scaleFor(samples);
  const least = Math.log1p(minChange);
  const scaled = samples.map((sample) => ({ ...sample, value: scale.to(sample.value) }));
  const differences = repeatDifferences(scaled.filter(({ value }) => !scale.isTimeout(value)));
  const rough = deviationFrom(differences) * (1 + 3 / Math.max(1, differences.length));
  const all = [...group(scaled, ({ position }) => position)]
    .map(([position, own]) => pointOf(position, own, Math.max(rough, least / 2 / SPIKE_DEVIATIONS)))
    .sort((a, b) => a.position - b.position);

  const points = all.filter(({ support }) => support > 0);
  const measured = points.filter(({ level }) => !scale.isTimeout(level));
  const freedom = sum(measured, ({ kept }) => kept.length - 1);
  const squares = sum(measured, ({ kept, level }) => sum(kept, ({ value }) => (value - level) ** 2));
  const noise = exact ? 0 : squares / Math.max(1, freedom);
  return {
    scale,
    exact,
    least,
    points,
    disputed: all.filter(({ support }) => support <= 0).map(({ position }) => position),
    noise,
    freedom: exact ? Infinity : freedom,
    scatter: exact ? (least / 100) ** 2 : scatterOf(measured, noise, least),
    spikeOdds: exact ? 0 : spikeOddsOf(all),
  };
}

/** A spike shows only among repeats. Where they disagree with no majority, half of them are spikes. */
function spikeOddsOf(points: Point[]): number {
  const repeated = points.filter(({ samples }) => samples.length > 1);
  const spikes = sum(repeated, ({ samples, kept }) =>
    Math.min(samples.length / 2, samples.length - kept.length),
  );
  return Math.min(0.7, (spikes + 0.3) / (sum(repeated, ({ samples }) => samples.length) - spikes + 10));
}

function pointOf(position: number, samples: Sample[], deviation: number): Point {
  const { length } = samples;
  const centre = median(samples, ({ value }) => value) ?? 0;
  const distance = ({ value }: Sample) => Math.abs(value - centre);
  // A change may bring noise of its own, which is not to be mistaken for a run of spikes.
  const enough = length >= 5;
  const own = enough ? (median(samples, distance) ?? 0) / 0.6745 : 0;
  const limit = (SPIKE_DEVIATIONS * Math.max(deviation, own)) / (length === 2 ? Math.SQRT2 : 1);
  const kept = samples.filter((sample) => distance(sample) <= limit);
  const level = mean(kept, ({ value }) => value) ?? centre;
  const spread = enough ? (variance(kept, ({ value }) => value) ?? 0) : 0;
  return { position, level, samples, kept, support: 2 * kept.length - length, spread };
}

/** Estimates the variance between builds from neighbours that are well measured and have no step between them. */
function scatterOf(points: Point[], noise: number, least: number): number {
  const excess = pairs(points).flatMap(([a, b]) => {
    const fromRuns = noise / a.kept.length + noise / b.kept.length;
    const square = (b.level - a.level) ** 2;
    return fromRuns < (least / 3) ** 2 && square < (0.75 * least) ** 2 ? [(square - fromRuns) / 2] : [];
  });
  const learned = excess.length >= 4 ? (mean(excess) ?? 0) : 0;
  return Math.min((least / 4) ** 2, Math.max((least / 20) ** 2, learned));
}

/** The variance of a point's level about that of its build. */
export function noiseOf({ kept, spread }: Point, { noise }: Statistics): number {
  return (spread > 3 * noise ? spread : noise) / kept.length;
}

/** The support that a level needs for the chance that it consists of spikes to be at most `chance`. */
export function supportAgainst(chance: number, { spikeOdds }: Statistics): number {
  return Math.max(1, Math.ceil(Math.log(chance) / Math.log(spikeOdds)));
}

/** How far from its level an outlier lies. The noise is told from the closest repeats, which share a speed. */
export function outlierLimit(samples: Sample[], { noise, least }: Statistics): number {
  // With normal noise, a quarter of the repeats differ by less than 0.45 deviations. Half that is allowed for.
  const closest = quantile(repeatDifferences(samples), 0.25, (one) => Math.abs(one)) ?? Infinity;
  return Math.max(least, SPIKE_DEVIATIONS * Math.min(Math.sqrt(noise), closest / 0.225));
}
