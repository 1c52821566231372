import { greatest, range } from "d3-array";

/**
 * How many trials at once narrow a range fastest, if each keeps the share `load` of a machine's cores busy. `count`
 * trials cut it into `count + 1` parts, but slow each other down once they fill the machine.
 */
export function usefulTrials(most: number, load: number): number {
  return greatest(range(1, most + 1), (count) => Math.log2(count + 1) / Math.max(1, count * load)) ?? 1;
}
