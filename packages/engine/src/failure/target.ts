import { type JobRequest, Stage, type Trial } from "@cubisect/model";
import { greatest } from "d3-array";
import { criterionFor, learn, type Target } from "./criterion.ts";
import { ranThrough } from "./output.ts";
import { showsReportedError } from "./reported.ts";

/** A trial, and where among the candidates it was made. */
export interface Entry {
  position: number;
  trial: Trial;
}

/**
 * The failure to target, going by all trials so far: the new end's, else the old end's, else the most telling one
 * between them. An end is the outermost candidate that could be tested, and an open range has no old one.
 */
export function targetFailure(request: JobRequest, entries: Entry[], oldEnd: number | undefined): Target {
  const testable = entries
    .filter(({ trial }) => !trial.observation.obstacle && !trial.observation.stoppedEarly)
    .sort((a, b) => a.position - b.position || a.trial.number - b.trial.number);
  const inRange = testable.filter(({ position }) => position >= (oldEnd ?? 0));
  const comparable = request.outputChanges && inRange.find(({ trial }) => ranThrough(trial.observation));
  const target = comparable ? { reference: comparable.trial.observation } : {};

  const criterion = criterionFor(request, target);
  const failing = testable.filter(({ trial }) => criterion.judge(trial.observation).outcome === "fail");
  const at = (end: Entry | undefined) => failing.find(({ position }) => position === end?.position);
  const oldest = oldEnd === undefined ? undefined : inRange[0];
  const example = at(testable.at(-1)) ?? at(oldest) ?? mostTelling(failing, request);
  return example ? learn(request, example.trial.observation, target) : target;
}

/** The error that was reported, or else the newest of those that got furthest. */
function mostTelling(failing: Entry[], { reportedError }: JobRequest): Entry | undefined {
  return greatest(failing.toReversed(), ({ trial: { observation } }) =>
    reportedError && showsReportedError(observation, reportedError)
      ? Stage.options.length
      : Stage.options.indexOf(observation.stage),
  );
}

/** With `--output-changes`: a run that differs from the reference, though it is of the very same candidate. */
export function unsteadyIn(entries: Entry[], { symptom, reference }: Target): Entry | undefined {
  if (symptom?.kind !== "output") return undefined;
  const first = entries.find(({ trial }) => trial.observation === reference);
  return entries.find(({ position, trial }) => position === first?.position && trial.outcome === "fail");
}
