import type { Trial } from "@cubisect/model";
import { type Advice, advise, type Evidence } from "@cubisect/search";
import { group, sort } from "d3-array";
import type { SearchRange } from "../driver/range.ts";
import type { Progress } from "../driver/search.ts";
import { criterionFor, isCertain, type Target } from "../failure/criterion.ts";
import { type Entry, targetFailure, withNoiseOf } from "../failure/target.ts";
import { unbuiltSides } from "./confirmation.ts";
import { type FinalChecks, finalChecks, reasonToStop } from "./final-checks.ts";
import { presumingOldEnd } from "./old-end.ts";
import { trustedEntries } from "./overlap.ts";
import { isReused, misleadingTrial, unexplainedMiss } from "./reuse.ts";
import { lastBuilds, memberToTest } from "./steering.ts";
import { costsOf, deservesRetry, disagree, isPartlyTestable, showsFlakiness, talliesOf } from "./tallies.ts";
import { candidateOfBurst } from "./timing.ts";

/** What the trials of a pass/fail search show at one moment. */
export interface FailureState extends Progress {
  range: SearchRange;
  target: Target;
  /** The trials that count, old to new. */
  entries: Entry[];
  trialsOf(group: number | undefined): Trial[];
  evidence: Evidence;
  advice: Advice;
  /** The budget that ended the search early. */
  spent?: string;
  /** The trials that are still wanted would add to the verdict, but it holds without them. */
  isSettled: boolean;
  /** Why the trials support no verdict, whatever the search found. */
  doubt?: string;
}

/**
 * Asks where a failure starts or ends. Unless it is `given`, the failure is learned from the trials so far.
 * `probes` are positions to test before the verdict, in case the behaviour changes back there.
 */
export function failureState(
  range: SearchRange,
  running: number[],
  given?: Target,
  probes: number[] = [],
): FailureState {
  const withoutShortcuts = () => {
    range.stopSkipping();
    return failureState(range, running, given, probes);
  };
  const withCleanTrees = () => {
    range.isReusing = false;
    return failureState(range, running, given, probes);
  };
  const { groups, axis, investigation } = range;
  const { request, parallel } = investigation;
  const trusted = range.entries.filter((entry) => range.isReusing || !isReused(entry));
  const target = given ? withNoiseOf(trusted, given) : targetFailure(request, trusted, axis.oldEnd);
  const criterion = criterionFor(request, target);
  for (const entry of range.entries) entry.trial = investigation.rejudge(entry.trial, criterion);

  const misleading = misleadingTrial(trusted);
  if (misleading) {
    range.misledAt = misleading.trial.candidate;
    return withCleanTrees();
  }
  // Chance and a stale tree look alike, so a failure's rate is measured in clean trees only.
  if (range.isReusing && showsFlakiness(trusted)) return withCleanTrees();

  const lastStep = lastBuildStep(range, target);
  const counted = trustedEntries(trusted).filter(
    ({ trial }) => !trial.observation.stoppedEarly || trial.order.stopAfter === lastStep,
  );
  const byGroup = group(counted, ({ position }) => groups.of(position));
  const isFlaky = showsFlakiness(counted);
  const isSplit = (own: Entry[]) => (!isFlaky && disagree(own)) || isPartlyTestable(own);
  if ([...byGroup.values()].some(isSplit)) return withoutShortcuts();
  const trialsOf = (at?: number) =>
    at === undefined ? [] : (byGroup.get(at) ?? []).map(({ trial }) => trial);
  const evidence = presumingOldEnd(range, counted, {
    history: groups.history,
    oldEnd: axis.oldEnd === undefined ? undefined : groups.of(axis.oldEnd),
    newEnd: groups.of(range.newEnd),
    // A pattern may match the build's output, which can differ even where the program does not.
    tallies: talliesOf(byGroup, range.isSkipping && !request.match),
    pending: running.map(groups.of),
    built: new Set(range.built.map(groups.of)),
    costOf: range.costs.length > 0 ? (at: number) => range.costs[groups.first(at)] ?? 1 : undefined,
    certain: isCertain(target),
    seconds: costsOf(counted, range.built.length > 0),
    parallel,
    confidence: request.confidence,
  });
  const advice = adviceOn(range, evidence);
  const findings = { range, counted, target, advice, certain: evidence.certain };
  const retries = advice.boundaries.flatMap(({ suspects }) =>
    suspects.filter((at) => deservesRetry(trialsOf(at))),
  );
  const burst = evidence.certain || advice.wanted.length === 0 ? undefined : candidateOfBurst(counted);
  const wantedGroups = burst === undefined ? [...retries, ...advice.wanted] : [groups.of(burst)];
  const unbuilt = () => advice.boundaries.flatMap((boundary) => unbuiltSides(findings, boundary));
  const checks: FinalChecks =
    wantedGroups.length === 0
      ? finalChecks(findings, evidence, probes)
      : { wanted: [...new Set([unexplainedMiss(counted) ?? [], ...unbuilt()].flat())] };
  if (checks.needsNoShortcuts) return withoutShortcuts();
  if (checks.doubt && counted.some(isReused)) return withCleanTrees();

  const hasGroups = groups.history.size < axis.candidates.length;
  const sides = [...new Set([...checks.wanted, ...(hasGroups && !isFlaky ? lastBuilds(findings) : [])])];
  const wanted = [...checks.wanted, ...sides.filter((position) => !checks.wanted.includes(position))];
  const unclaimed = [...running];
  const claim = (isMatch: (position: number) => boolean) => {
    const index = unclaimed.findIndex(isMatch);
    return index < 0 ? undefined : unclaimed.splice(index, 1)[0];
  };
  for (const side of wanted) claim((position) => position === side);
  for (const at of wantedGroups) {
    const isMember = (position: number) => groups.of(position) === at;
    if (sides.some(isMember)) continue;
    wanted.push(claim(isMember) ?? (hasGroups ? memberToTest(findings, at, wanted) : at));
  }
  // A failure may take longer than a pass, as a hang does, so reruns of a passing candidate are never cancelled.
  const mayStillFail = (position: number) =>
    !evidence.certain &&
    counted.some((entry) => entry.position === position) &&
    evidence.tallies.get(groups.of(position))?.failures === 0;
  wanted.push(...unclaimed.filter(mayStillFail));

  const stop = reasonToStop(findings);
  const isEnd = (position: number) => [evidence.oldEnd, evidence.newEnd].includes(groups.of(position));
  const stopAfter = (position: number) =>
    sides.includes(position) || isEnd(position) ? undefined : lastStep;
  // Only narrowing a change is steering. Any other trial may be all that a verdict says of its candidate.
  const mayReuse = (position: number) =>
    range.isReusing && advice.open.length > 0 && !sides.includes(position) && !isEnd(position);
  const chances = advice.posteriors.flatMap(({ hypotheses }) => hypotheses);
  const entries = sort(counted, ({ position }) => position);
  const outlook = {
    wanted: stop ? [] : wanted,
    isSettled: checks.areOptional === true,
    doubt: stop ?? checks.doubt,
  };
  return {
    ...outlook,
    criterion,
    stopAfter,
    mayReuse,
    chances,
    range,
    target,
    entries,
    trialsOf,
    evidence,
    advice,
  };
}

/** Small builds leave cores idle, and so several are made at once. That must not carry over to a large one. */
function adviceOn(range: SearchRange, evidence: Evidence): Advice {
  const advice = advise(evidence);
  const parallel = range.largeBuildsAtOnce;
  const isTooMany =
    evidence.parallel > parallel && advice.wanted.some((at) => range.isLargeBuild(range.groups.first(at)));
  return isTooMany ? advise({ ...evidence, parallel }) : advice;
}

/** Builds stop after the step that fails, until one that was stopped turns out to fail when built in full. */
function lastBuildStep({ axis, entries }: SearchRange, { example }: Target): string | undefined {
  if (axis.kind !== "commit" || example?.stage !== "build") return undefined;
  const stopped = entries.filter(({ trial }) => trial.observation.stoppedEarly);
  const wasMisleading = entries.some(
    ({ position, trial }) => trial.outcome !== "pass" && stopped.some((early) => early.position === position),
  );
  return wasMisleading ? undefined : example.step;
}
