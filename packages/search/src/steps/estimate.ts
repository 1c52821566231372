import type { Statistics } from "./statistics.ts";

/** A level, or the difference of two. */
export interface Estimate {
  value: number;
  variance: number;
  /** The part of the variance that more runs would take away. */
  noise: number;
}

/** Deviations for a two-sided 95% interval, for a bound that is acted on, and for calling a change real. */
export const Z = { interval: 1.96, bound: 2.6, real: 4.5 };

export function difference(from: Estimate, to: Estimate): Estimate {
  return {
    value: to.value - from.value,
    variance: from.variance + to.variance,
    noise: from.noise + to.noise,
  };
}

/** Wallace's approximation of the quantile of Student's t that is as rare as `z` normal deviations. */
function student(z: number, freedom: number): number {
  const degrees = Math.min(1e6, Math.max(1, freedom));
  return Math.sqrt(degrees * Math.expm1((z * ((8 * degrees + 3) / (8 * degrees + 1))) ** 2 / degrees));
}

/** How far an estimate may be off, at `z` deviations. Noise that was learned from few runs counts for more. */
export function margin({ variance, noise }: Estimate, z: number, freedom: number): number {
  return Math.sqrt(z * z * Math.max(0, variance - noise) + student(z, freedom) ** 2 * noise);
}

/** Whether more runs would still make a difference to it. */
export function moreRunsHelp({ variance, noise }: Estimate, { least }: Statistics): boolean {
  return noise > variance / 4 && noise > (least / 50) ** 2;
}

/** Whether a difference is a change worth reporting. */
export function significanceOf(change: Estimate, stats: Statistics): "significant" | "small" | "unsure" {
  const { least, freedom } = stats;
  const size = Math.abs(change.value);
  // A change of exactly --min-change measures a little less half of the time.
  if (size + margin(change, Z.bound, freedom) < 0.95 * least) return "small";
  // A difference of nearly --min-change is reported however much other builds scatter.
  const doubt = size >= 0.8 * least ? { ...change, variance: change.noise } : change;
  if (size >= 0.7 * least && size >= margin(doubt, Z.real, freedom)) return "significant";
  return moreRunsHelp(doubt, stats) ? "unsure" : "small";
}
