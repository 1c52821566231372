import { type JobRequest, Stage, type Trial } from "@cubisect/model";
import { greatest } from "d3-array";
import { criterionFor, learn, type Target } from "./criterion.ts";
import { ranToEnd } from "./output.ts";
import { showsReportedError } from "./reported.ts";

/** A trial, with the position of its candidate. */
export interface Entry {
  position: number;
  trial: Trial;
}

/**
 * The failure to look for, given all trials so far: the new end's, else the old end's, else the most informative
 * one between them. An end is the outermost candidate that could be tested. An open range has no old end.
 */
export function targetFailure(request: JobRequest, entries: Entry[], oldEnd: number | undefined): Target {
  const testable = entries
    .filter(({ trial }) => !trial.observation.obstacle && !trial.observation.stoppedEarly)
    .sort((a, b) => a.position - b.position || a.trial.number - b.trial.number);
  const inRange = testable.filter(({ position }) => position >= (oldEnd ?? 0));
  const comparable = request.outputChanges && inRange.find(({ trial }) => ranToEnd(trial.observation));
  const target = comparable ? { reference: comparable.trial.observation } : {};

  const criterion = criterionFor(request, target);
  const failing = testable.filter(({ trial }) => criterion.judge(trial.observation).outcome === "fail");
  const at = (end: Entry | undefined) => failing.find(({ position }) => position === end?.position);
  const oldest = oldEnd === undefined ? undefined : inRange[0];
  const example = at(testable.at(-1)) ?? at(oldest) ?? mostInformative(failing, request);
  return example ? learn(request, example.trial.observation, target) : target;
}

/** The error that was reported, or else the newest of those that got furthest. */
function mostInformative(failing: Entry[], { reportedError }: JobRequest): Entry | undefined {
  return greatest(failing.toReversed(), ({ trial: { observation } }) =>
    reportedError && showsReportedError(observation, reportedError)
      ? Stage.options.length
      : Stage.options.indexOf(observation.stage),
  );
}

/** With `--output-changes`, a run of the reference candidate whose output differs from the reference. */
export function unrepeatableOutput(entries: Entry[], { symptom, reference }: Target): Entry | undefined {
  if (symptom?.kind !== "output") return undefined;
  const first = entries.find(({ trial }) => trial.observation === reference);
  return entries.find(({ position, trial }) => position === first?.position && trial.outcome === "fail");
}
