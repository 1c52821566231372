import { group, least, mean, sum, variance } from "d3-array";
import { margin } from "./estimate.ts";
import type { Piece } from "./pieces.ts";
import type { Sample, StepSettings, Wanted } from "./series.ts";
import { levelsOf, type Shift, sizeOf } from "./shifts.ts";
import { outlierLimit, type Statistics, supportAgainst } from "./statistics.ts";

export function supportOf({ points }: Piece): number {
  return sum(points, ({ support }) => support);
}

/** More runs on both sides of a shift whose size is in doubt, where each side has the fewest. */
export function resampleSides({ drift, left, right, from, to }: Shift): Wanted {
  const times = Math.ceil(Math.min(supportOf(left), supportOf(right)) / 8);
  const leastSampled = ({ points }: Piece) => least(points, ({ kept }) => kept.length);
  const chosen = drift ? [from, to] : [leastSampled(left) ?? from, leastSampled(right) ?? to];
  return chosen.map(({ position }) => [position, times]);
}

/** The pairs of runs of two candidates that were taken side by side. */
export function inTurns<T extends Sample>(from: T[], to: T[]): [T, T][] {
  const rounds = group(to, ({ round }) => round);
  return [...group(from, ({ round }) => round)].flatMap(([round, own]) =>
    own.flatMap((sample, index): [T, T][] => {
      const other = rounds.get(round)?.[index];
      return other ? [[sample, other]] : [];
    }),
  );
}

function pairedDifferences(from: Sample[], to: Sample[]): number[] {
  return inTurns(from, to).map(([older, newer]) => newer.value - older.value);
}

/**
 * Spikes this common may be a second speed that any run can have, and that one candidate had more often by
 * chance.
 */
export const COMMON = 0.12;

/**
 * A step of this many times --min-change may be a second speed, which two runs in a row can have by chance. Its
 * sides take at least this many turns.
 */
const LARGE = { size: 5, turns: 4 };

/** Whether some candidate has run at both of a shift's levels. They may then be two speeds of the same program. */
function hasBothLevels(shift: Shift, stats: Statistics): boolean {
  const all = stats.points.flatMap(({ samples }) => samples);
  const reach = outlierLimit(all, stats);
  // Levels closer than this are both reached by ordinary noise.
  if (Math.abs(sizeOf(shift).value) < 2 * reach) return false;
  // A candidate with as many runs of one speed as of the other has a level that none of its runs has.
  return stats.points.some(({ level, samples }) => {
    const values = [level, ...samples.map(({ value }) => value)];
    return levelsOf(shift).every((side) => values.some((value) => Math.abs(value - side.value) < reach));
  });
}

/** A sign test on every run, which assumes nothing about the noise. */
function passesSignTest({ from, to }: Shift, size: number): boolean {
  const signs = pairedDifferences(from.samples, to.samples).map((difference) => Math.sign(difference * size));
  return sum(signs) > 3.9 * Math.sqrt(sum(signs, Math.abs));
}

/**
 * The runs still needed before a shift is blamed on what lies between `from` and `to`. The two must differ
 * when run side by side: the rest of the evidence was gathered at other times, when the machine may have
 * been faster or slower, and on other candidates, which would show a drift as a step.
 */
export function confirm(shift: Shift, stats: Statistics, { hasModes }: StepSettings): Wanted {
  if (stats.exact) return [];
  const { left, right, from, to } = shift;
  const size = sizeOf(shift).value;
  const differences = pairedDifferences(from.kept, to.kept);
  const seen = Math.sign(size) * (mean(differences) ?? 0);
  const noise = Math.max(2 * stats.noise, variance(differences) ?? 0) / Math.max(1, differences.length);
  const differ =
    seen >= Math.min(Math.abs(size), Math.abs(to.level - from.level)) / 2 &&
    seen > margin({ value: seen, variance: noise, noise }, 2.8, stats.freedom);
  const noSpike =
    Math.min(from.support, to.support) >= supportAgainst(1e-2, stats) &&
    Math.min(supportOf(left), supportOf(right)) >= supportAgainst(1e-5, stats);
  const mayBeChance = stats.spikeOdds >= COMMON || hasBothLevels(shift, stats);
  const isLarge = hasModes && Math.abs(size) >= LARGE.size * stats.least;
  const hasTurns = !isLarge || differences.length >= LARGE.turns;
  if (differ && noSpike && hasTurns && (!mayBeChance || passesSignTest(shift, size))) return [];
  const times = Math.max(1, Math.floor((2 * stats.noise) / size ** 2), differences.length >> 2);
  return [from, to].map(({ position }) => [position, times]);
}
