// A gap is a stretch of candidates that give no evidence. Both kinds of search find their way around one here.
import { sort } from "d3-array";

/** After this many candidates of a gap have been tried, those between them are assumed to be untestable too. */
const MOST_TRIES_IN_GAP = 24;

/**
 * The allowed suspect that comes closest to containing `share` of all suspects, weighted by how likely it is to be
 * testable. `contained` counts the suspects that each one contains. There is none if no trial can tell them apart.
 */
export function bestSplit(
  { suspects, contained }: { suspects: Int32Array; contained: Int32Array },
  share: number,
  gaps: Iterable<number>,
  isAllowed: (at: number) => boolean,
  weightOf?: (at: number) => number,
): number | undefined {
  const { length } = suspects;
  const untestable = sort(Array.from(gaps, (at) => suspects.indexOf(at))).filter((index) => index >= 0);
  let [best, bestScore, passed] = [-1, 0, 0];
  for (let index = 0; index < length; index++) {
    if (untestable.length > passed && untestable[passed] === index) passed++;
    const part = (contained[index] ?? 0) / length;
    const balance = part < share ? part / share : (1 - part) / (1 - share);
    const testable = untestable.length > 0 ? chanceOfTestable(index, untestable, passed, length) : 1;
    const at = suspects[index] ?? 0;
    const score = balance * (2 - balance) * testable * (weightOf?.(at) ?? 1);
    if (score > bestScore && isAllowed(at)) [best, bestScore] = [at, score];
  }
  return best < 0 ? undefined : best;
}

/** Untestable candidates come in stretches, so the nearer one is, the likelier this one is untestable too. */
function chanceOfTestable(index: number, untestable: number[], passed: number, length: number): number {
  const [left, right] = [untestable[passed - 1], untestable[passed]];
  if (left === undefined) return right === undefined ? 1 : Math.sqrt((right - index) / (right + 1));
  if (right === undefined) return Math.sqrt((index - left) / (length - left));
  return untestable.length < MOST_TRIES_IN_GAP ? Math.min(index - left, right - index) / length / 2 : 0;
}

/**
 * An untestable end is replaced by a candidate further in. To find the outermost testable one, this gives the
 * indexes halfway between `first` or `last` and the nearest untestable index outside it.
 */
export function probesOutside(untestable: number[], first: number, last: number): number[] {
  const before = Math.max(...untestable.filter((index) => index < first));
  const after = Math.min(...untestable.filter((index) => index > last));
  const halfway = [Math.floor((before + first) / 2), Math.ceil((last + after) / 2)];
  return halfway.filter((index) => index > before && index < after);
}
