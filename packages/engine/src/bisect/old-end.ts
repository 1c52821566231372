// A project's old end costs a whole build, and tells nothing more once a later commit has passed.
import { succeeded } from "@cubisect/model";
import type { Evidence } from "@cubisect/search";
import type { SearchRange } from "../driver/range.ts";
import { type Entry, isFailing } from "../failure/entry.ts";
import { couldNotStart } from "../project-checks.ts";

/** A build that is quicker than this is not worth saving. */
const LEAST_SECONDS = 2;
/** If this many commits before the new end fail and none passes, the old end may well fail too. */
const MOST_FAILURES = 3;

/**
 * The evidence with a pass at the old end that no trial has shown, as long as the trials are those of a plain regression.
 * That only steers: the old end is tested after all if it is a side of the change, or at the first surprise.
 */
export function presumingOldEnd(range: SearchRange, counted: Entry[], evidence: Evidence): Evidence {
  const { oldEnd, tallies, pending, built } = evidence;
  const newest = counted.find((entry) => entry.position === range.newEnd && isFailing(entry))?.trial
    .observation;
  if (oldEnd === undefined || tallies.has(oldEnd) || pending.includes(oldEnd) || !newest) return evidence;
  if (!range.isReusing || !range.isSkipping || range.investigation.request.outputChanges) return evidence;
  // What the new end took says nothing of a whole build if an earlier job had built it.
  const isCheap =
    built.has(oldEnd) || (!built.has(evidence.newEnd) && (newest.seconds.build ?? 0) < LEAST_SECONDS);
  if (isCheap || couldNotStart(newest)) return evidence;

  const failures = counted.filter((entry) => isFailing(entry) && entry.trial.observation.stage === "run");
  const passes = counted.filter(
    ({ trial }) => trial.outcome === "pass" && succeeded(trial.observation.ending),
  );
  const isPlain = failures.length + passes.length === counted.length;
  if (!isPlain || (passes.length === 0 && failures.length > MOST_FAILURES)) return evidence;
  // A shared tally counts once, so the pass that is presumed adds nothing to the verdict's confidence.
  const shared = passes[0] && tallies.get(range.groups.of(passes[0].position));
  const presumed = shared ?? { passes: 1, failures: 0 };
  return { ...evidence, tallies: new Map([...tallies, [oldEnd, presumed]]) };
}
