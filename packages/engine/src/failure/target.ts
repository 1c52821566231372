import { type JobRequest, Stage } from "@cubisect/model";
import { greatest } from "d3-array";
import { criterionFor, learn, type Target } from "./criterion.ts";
import type { Entry } from "./entry.ts";
import { chooseMember, hasMembers, withMoreThanOldest } from "./member.ts";
import { learnNoise } from "./noise/learn.ts";
import { isFailure } from "./outcome.ts";
import { ranToEnd } from "./output.ts";
import { showsReportedError } from "./reported.ts";
import { usualIn } from "./symptom.ts";

export type { Entry };

/**
 * The failure to look for, given all trials so far: the new end's, else the old end's, else the most informative
 * one between them. An end is the outermost candidate that could be tested. An open range has no old end.
 */
export function targetFailure(request: JobRequest, entries: Entry[], oldEnd: number | undefined): Target {
  const testable = testableOf(entries);
  const inRange = testable.filter(({ position }) => position >= (oldEnd ?? 0));
  const reference = request.outputChanges && inRange.find(({ trial }) => ranToEnd(trial.observation));
  const target: Target = reference
    ? { reference: reference.trial.observation, noise: learnNoise(reference.trial.observation, testable) }
    : { usual: usualIn(testable.map(({ trial }) => trial.observation)) };

  const criterion = criterionFor(request, target);
  const failing = testable.filter(({ trial }) => isFailure(criterion.judge(trial.observation)));
  const at = (end: Entry | undefined) => failing.find(({ position }) => position === end?.position);
  const oldest = oldEnd === undefined ? undefined : inRange[0];
  // If what is new is flaky, not every run of the new end has it.
  const withNewMember = hasMembers(request) ? withMoreThanOldest(testable, target.usual) : [];
  const example =
    withNewMember.find(({ position }) => position === testable.at(-1)?.position) ??
    at(testable.at(-1)) ??
    at(oldest) ??
    mostInformative(failing, request);
  if (!example) return target;
  const learned = learn(request, example.trial.observation, target);
  if (!hasMembers(request)) return learned;
  // Of a failure that was fixed, the newest trials are the ones that lack it.
  const isFix = example.position === oldest?.position && !at(testable.at(-1));
  return chooseMember(request, learned, example, isFix ? testable.toReversed() : testable);
}

/** A target from an earlier search, with the noise that this search's trials show as well. */
export function withNoiseOf(entries: Entry[], target: Target): Target {
  const { reference, noise } = target;
  return reference && noise
    ? { ...target, noise: learnNoise(reference, testableOf(entries), noise) }
    : target;
}

function testableOf(entries: Entry[]): Entry[] {
  return entries
    .filter(({ trial }) => !trial.observation.obstacle && !trial.observation.stoppedEarly)
    .sort((a, b) => a.position - b.position || a.trial.number - b.trial.number);
}

/** The error that was reported, or else the newest of those that got furthest. */
function mostInformative(failing: Entry[], { reportedError }: JobRequest): Entry | undefined {
  return greatest(failing.toReversed(), ({ trial: { observation } }) =>
    reportedError && showsReportedError(observation, reportedError)
      ? Stage.options.length
      : Stage.options.indexOf(observation.stage),
  );
}
