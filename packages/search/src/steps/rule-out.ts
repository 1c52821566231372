import { greatest, max, sort, sum } from "d3-array";
import { difference, type Estimate, margin, moreRunsHelp, Z } from "./estimate.ts";
import { Fit } from "./pieces.ts";
import type { Wanted } from "./series.ts";
import type { Point, Statistics } from "./statistics.ts";

/** The size of a step at each place between these points, were there one. */
function possibleSteps(points: Point[], stats: Statistics): Estimate[] {
  const means = (inOrder: Point[]) => {
    const fit = new Fit(stats);
    return inOrder.slice(0, -1).map((point) => fit.add(point).estimate());
  };
  const after = means(points.toReversed()).reverse();
  return means(points).map((before, index) => difference(before, after[index] ?? before));
}

/**
 * The smallest step among these points that would have been found 19 times in 20, and the runs that would
 * bring that down to `target`. `growth` is how many times the present runs the budget allows.
 */
export function ruleOut(
  points: Point[],
  stats: Statistics,
  target: number,
  growth: number,
): { size: number; wanted: Wanted } {
  const { freedom } = stats;
  const steps = possibleSteps(points, stats);
  const bound = (step: Estimate) => Math.abs(step.value) + margin(step, Z.bound, freedom);
  // A step that these runs cannot prove counts as ruled out only if the budget was enough to confirm it.
  const provable = ({ noise }: Estimate) => (Z.real + 2.5) * Math.sqrt(noise / growth);
  const size = max(steps, (step) => Math.max(bound(step), provable(step))) ?? 0;
  const open = steps.filter((step) => bound(step) > target && moreRunsHelp(step, stats));
  const worst = greatest(open, bound);
  if (!worst) return { size, wanted: [] };

  // Only an end can show a step next to it, so the ends get most runs. The other runs look for a step that is
  // undone later.
  const times = Math.ceil(sum(points, ({ kept }) => kept.length) / 16);
  const inner = sort(points.slice(1, -1), ({ kept }) => kept.length);
  const ends = points.filter((_, index) => index === 0 || index === points.length - 1);
  const runsOf = (some: Point[], each: number) => some.map(({ position }) => [position, each] as const);
  const innerRuns = runsOf(inner.slice(0, times), Math.ceil(times / inner.length));
  return { size, wanted: [...runsOf(ends, times), ...innerRuns] };
}
