import type { JobRequest, Trial } from "@cubisect/model";
import type { Boundary } from "@cubisect/search";

/** The groups that must be tested once more, with a full build, before these boundaries are reported. */
export function finalChecks(
  request: JobRequest,
  trialsOf: (group: number) => Trial[],
  boundaries: Boundary[],
) {
  const wanted = boundaries.flatMap(({ kind, from, to, suspects }) => {
    const [good, bad] = kind === "regression" ? [from, to] : [to, from];
    const goodTrials = trialsOf(good);
    const isUnfinished = goodTrials.every(({ observation }) => observation.stoppedEarly);
    const isStale = request.outputChanges && !wasRerunAfter(goodTrials, trialsOf(bad));
    const retries = suspects.filter((group) => deservesRetry(trialsOf(group)));
    return isUnfinished || isStale ? [good, ...retries] : retries;
  });
  return [...new Set(wanted)];
}

/** Output may depend on the time of day, so the old output must be seen again after the new. */
function wasRerunAfter(good: Trial[], bad: Trial[]): boolean {
  const changed = bad.find(({ outcome }) => outcome === "fail");
  return good.length > 1 && good.some(({ number }) => !changed || number > changed.number);
}

/** A single run that failed in another way, and is cheap to repeat, should not widen the answer. */
function deservesRetry([only, second]: Trial[]): boolean {
  if (!only || second) return false;
  const { stage, ending } = only.observation;
  return only.outcome === "other-failure" && stage === "run" && ending.kind !== "over-limit";
}
