import type { Ends } from "./ends.ts";
import type { Evidence } from "./evidence.ts";

/** With fewer slots, the trials would gain little and would slow the ends down. */
const FEWEST_SLOTS = 4;

/**
 * The trials for the slots that the ends leave idle. Evenly spread candidates are needed whatever the ends show: to
 * narrow a change down, or to look for one between ends that agree.
 */
export function headStart(
  { parallel, tallies, pending, built, oldEnd }: Evidence,
  { line, wanted }: Ends,
): number[] {
  if (parallel < FEWEST_SLOTS || oldEnd === undefined) return [];
  const isUnderWay = tallies.size > 0 || pending.length > 0;
  if (isUnderWay) return pending.filter((at) => !wanted.includes(at) && !tallies.has(at));
  // Cached builds may make every new one needless.
  if (built.size > 0) return [];
  const pieces = parallel - wanted.length + 1;
  const cuts = Array.from(
    { length: pieces - 1 },
    (_, cut) => line[Math.round(((cut + 1) * (line.length - 1)) / pieces)],
  );
  return [...new Set(cuts)].filter((at) => at !== undefined).filter((at) => !wanted.includes(at));
}
