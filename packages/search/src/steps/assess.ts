import { max, min, pairs, sort, sum } from "d3-array";
import { probesOutside } from "../gaps.ts";
import { SURVEY_SIZE } from "../survey.ts";
import { COMMON, confirm, resampleSides, supportOf } from "./confirm.ts";
import { margin, moreRunsHelp, significanceOf, Z } from "./estimate.ts";
import { modeChangeOf } from "./modes.ts";
import { piecesOf } from "./pieces.ts";
import { credibleGaps, gapsOf, narrow } from "./place.ts";
import { once, survey } from "./probes.ts";
import { ruleOut } from "./rule-out.ts";
import { interleave, type Series, type Step, type StepSettings, type Wanted } from "./series.ts";
import { levelsOf, type Shift, shiftsOf, sizeOf } from "./shifts.ts";
import { type Statistics, statisticsOf } from "./statistics.ts";

export interface Assessment {
  /** The candidates to sample in the next round, in order. It is empty when the search is over. */
  next: number[];
  steps: Step[];
  /** A step of this share, other than those found, would have shown. Unknown until the range is surveyed. */
  ruledOut?: number;
}

/** It takes this many repeats to tell that spikes are common. */
const MODE_FREEDOM = 12;

/** Reads the samples so far: which steps they show, and what to sample next. */
export function assess(series: Series, settings: StepSettings): Assessment {
  const stats = statisticsOf(series.samples, settings);
  const { points, scale, least } = stats;
  const round = (series.samples.at(-1)?.round ?? -1) + 1;
  const unsurveyed = initialSamples(series, stats);
  const [first, last] = [points[0], points.at(-1)];
  if (unsurveyed.length > 0 || !first || !last || first === last) {
    return { next: interleave(unsurveyed, round), steps: [] };
  }

  const examined = shiftsOf(piecesOf(stats), stats).map((shift) => ({
    shift,
    ...examine(shift, stats, series, settings),
  }));
  const steps = examined.flatMap(({ step }) => step ?? []);
  // Where runs have two speeds, a candidate that happened to show mostly one of them looks like a step.
  const mayBeChance = stats.spikeOdds >= COMMON && stats.freedom >= MODE_FREEDOM;
  const hasStep = steps.some(({ settled }) => settled || !mayBeChance);
  const modes = settings.hasModes && !hasStep ? modeChangeOf(series, stats, settings) : undefined;
  if (modes && (modes.steps.length > 0 || (modes.isDoubtful && mayBeChance)))
    return { next: interleave(modes.wanted, round), steps: modes.steps };
  const wanted = [
    ...once(stats.disputed),
    ...once(probesOutside([...series.untestable], first.position, last.position)),
    ...examined.flatMap(({ wanted }) => wanted),
  ];
  // Once a step is found, the search goes on only until another of that size is ruled out.
  const smallest = min(examined, ({ step, shift }) => step && Math.abs(sizeOf(shift).value));
  const target = Math.max(least, smallest ?? least);
  const growth = steps.length > 0 ? 1 : Math.max(1, settings.budget / series.samples.length);
  const level = pairs([{ to: 0, from: 0 }, ...steps, { from: Infinity, to: 0 }], (before, after) =>
    points.filter(({ position }) => position >= before.to && position <= after.from),
  ).map((stretch) => ({ ...ruleOut(stretch, stats, target, growth), at: stretch[0]?.level ?? 0 }));
  if (wanted.length === 0) wanted.push(...level.flatMap((stretch) => stretch.wanted));
  wanted.push(...(modes?.wanted ?? []));

  const shares = level.map(({ size, at }) => (at === 0 ? 0 : scale.share(Math.max(size, least), at)));
  const ruledOut = Math.max(settings.minChange, Number((max(shares) ?? 0).toPrecision(6)));
  return { next: interleave(wanted, round), steps, ruledOut: modes?.isDoubtful ? undefined : ruledOut };
}

/** What is needed before anything can be said: values across the range, and repeats that show the noise. */
function initialSamples(series: Series, stats: Statistics): Wanted {
  const { points, scale, freedom, disputed } = stats;
  const unseen = survey(series, 0, series.count - 1, SURVEY_SIZE);
  if (unseen.length > 0) return once(unseen);
  const measured = points.filter(({ level }) => !scale.isTimeout(level));
  const noisy = stats.noise > (stats.least / 30) ** 2;
  // With few candidates, more repeats are needed, because there are no neighbours to expose a run of spikes.
  const missing = (noisy || measured.length < 4 ? 12 : 5) - freedom;
  if (points.length < 2 || missing <= 0) return points.length < 2 ? once(disputed) : [];
  const isEnd = (index: number) => index === 0 || index === measured.length - 1;
  const order = sort(measured.entries(), ([index, { kept }]) => kept.length - (isEnd(index) ? 0.5 : 0));
  return once([...disputed, ...order.slice(0, missing).map(([, { position }]) => position)]);
}

/** A drift is told from a few steps once it stands this many deviations above the noise. */
const CLEAR_DRIFT = 16;

function examine(shift: Shift, stats: Statistics, series: Series, settings: StepSettings) {
  const size = sizeOf(shift);
  // One sample far from its neighbours is most likely a spike, and a rerun is cheaper than a bisection.
  const lone = [shift.left, shift.right].filter((piece) => !stats.exact && supportOf(piece) < 2);
  if (lone.length > 0) return { wanted: once(lone.map(({ first }) => first.position)) };
  if (significanceOf(size, stats) !== "significant") return { wanted: resampleSides(shift) };

  const all = shift.drift ? [{ from: shift.from, to: shift.to, probability: 1 }] : gapsOf(shift, stats);
  const gaps = credibleGaps(all, settings.confidence);
  const placed = { ...shift, from: gaps[0]?.from ?? shift.from, to: gaps.at(-1)?.to ?? shift.to };
  const narrowing = shift.drift
    ? probeDrift(shift, stats, series)
    : narrow(gaps, shift, stats, series, settings);
  const wanted = narrowing.length > 0 ? narrowing : confirm(placed, stats, settings);

  const [old, now] = levelsOf(shift);
  const off = margin(size, Z.interval, stats.freedom) * (stats.exact ? 0 : 1);
  const { from } = stats.scale;
  const held = sum(gaps, ({ probability }) => probability);
  const step: Step = {
    from: placed.from.position,
    to: placed.to.position,
    drift: shift.drift,
    settled: wanted.length === 0,
    confidence: Math.min(stats.exact ? 1 : 0.9999, held),
    levels: { from: from(old.value), to: from(now.value) },
    interval: [from(now.value - off), from(now.value + off)],
    chances: all.map(({ from, to, probability }) => ({ from: from.position, to: to.position, probability })),
  };
  return { step, wanted };
}

/** The samples that would reveal a step inside what looks like a drift. */
function probeDrift(shift: Shift, stats: Statistics, series: Series): Wanted {
  const [from, to] = [shift.from.position, shift.to.position];
  const unseen = survey(series, from, to, SURVEY_SIZE / 2);
  const size = sizeOf(shift);
  if (unseen.length > 0) return once(unseen);
  if (size.value ** 2 >= CLEAR_DRIFT ** 2 * size.noise || !moreRunsHelp(size, stats)) return [];
  const inside = stats.points.filter(({ position }) => position >= from && position <= to);
  return once(inside.map(({ position }) => position));
}
