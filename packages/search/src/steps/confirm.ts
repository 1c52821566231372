import { group, least, mean, sum, variance } from "d3-array";
import { margin } from "./estimate.ts";
import type { Piece } from "./pieces.ts";
import type { Sample, Wanted } from "./series.ts";
import { type Shift, sizeOf } from "./shifts.ts";
import { type Statistics, supportAgainst } from "./statistics.ts";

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

/** The differences between runs of two candidates that were taken side by side. */
function pairedDifferences(from: Sample[], to: Sample[]): number[] {
  const rounds = group(to, ({ round }) => round);
  return [...group(from, ({ round }) => round)].flatMap(([round, own]) =>
    own.flatMap((sample, index) => {
      const other = rounds.get(round)?.[index];
      return other ? other.value - sample.value : [];
    }),
  );
}

/**
 * Spikes this common may be a second speed that any run can have, and that one candidate had more often by
 * chance.
 */
export const COMMON = 0.12;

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
export function confirm(shift: Shift, stats: Statistics): Wanted {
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
  if (differ && noSpike && (stats.spikeOdds < COMMON || passesSignTest(shift, size))) return [];
  const times = Math.max(1, Math.floor((2 * stats.noise) / size ** 2), differences.length >> 2);
  return [from, to].map(({ position }) => [position, times]);
}
