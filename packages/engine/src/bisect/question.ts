import type { Trial } from "@cubisect/model";
import { type Advice, advise, type Evidence } from "@cubisect/search";
import { group, sort } from "d3-array";
import type { SearchRange } from "../driver/range.ts";
import type { Progress } from "../driver/search.ts";
import { criterionFor, isCertain, type Target } from "../failure/criterion.ts";
import { type Entry, targetFailure, withNoiseOf } from "../failure/target.ts";
import { finalChecks } from "./final-checks.ts";
import { costsOf, talliesOf } from "./tallies.ts";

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
}

/** Asks where a failure starts or ends. Unless it is `given`, the failure is learned from the trials so far. */
export function failureState(range: SearchRange, running: number[], given?: Target): FailureState {
  const { groups, axis, investigation } = range;
  const { request, lab } = investigation;
  const target = given
    ? withNoiseOf(range.entries, given)
    : targetFailure(request, range.entries, axis.oldEnd);
  const criterion = criterionFor(request, target);
  for (const entry of range.entries) entry.trial = investigation.rejudge(entry.trial, criterion);

  const lastStep = lastBuildStep(range, target);
  const counted = range.entries.filter(
    ({ trial }) => !trial.observation.stoppedEarly || trial.order.stopAfter === lastStep,
  );
  const byGroup = group(counted, ({ position }) => groups.of(position));
  const trialsOf = (at?: number) =>
    at === undefined ? [] : (byGroup.get(at) ?? []).map(({ trial }) => trial);
  const evidence = {
    history: groups.history,
    oldEnd: axis.oldEnd === undefined ? undefined : groups.of(axis.oldEnd),
    newEnd: groups.of(range.newEnd),
    tallies: talliesOf(request, byGroup),
    pending: running.map(groups.of),
    built: new Set(range.built.map(groups.of)),
    certain: isCertain(target),
    seconds: costsOf(counted, range.built.length > 0),
    parallel: lab.parallel,
    confidence: request.confidence,
  };
  const advice = advise(evidence);
  const checks = finalChecks(request, trialsOf, advice.boundaries);
  const builtInFull = [...checks, evidence.oldEnd, evidence.newEnd];

  const unclaimed = [...running];
  const wanted = [...checks, ...advice.wanted].flatMap((wantedGroup) => {
    const index = unclaimed.findIndex((position) => groups.of(position) === wantedGroup);
    return index < 0 ? range.representativeOf(wantedGroup) : unclaimed.splice(index, 1);
  });
  // A failure may take longer than a pass, as a hang does, so reruns of a passing candidate are never cancelled.
  const mayStillFail = (position: number) =>
    !evidence.certain &&
    counted.some((entry) => entry.position === position) &&
    evidence.tallies.get(groups.of(position))?.failures === 0;
  wanted.push(...unclaimed.filter(mayStillFail));

  const stopAfter = (position: number) => (builtInFull.includes(groups.of(position)) ? undefined : lastStep);
  const chances = advice.posteriors.flatMap(({ hypotheses }) => hypotheses);
  const entries = sort(counted, ({ position }) => position);
  return { wanted, criterion, stopAfter, chances, range, target, entries, trialsOf, evidence, advice };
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
