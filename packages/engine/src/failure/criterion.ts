import type { Conclusion, Failure, JobRequest, Observation, Trial } from "@cubisect/model";
import { normalizeMessage } from "./normalize.ts";
import { changeOfOutput, ranToEnd } from "./output.ts";
import { isReported } from "./reported.ts";
import { isVague, type Symptom, sameSymptom, symptomOfFinding, symptomsOf } from "./symptom.ts";

export type Judgement = Pick<Trial, "outcome" | "reason">;

export interface Criterion {
  judge(observation: Observation): Judgement;
}

/** What a job has learned of the failure that it looks for. */
export interface Target {
  symptom?: Symptom;
  /** The trial that the symptom was learned from. */
  example?: Observation;
  /** How a candidate without the failure behaves. With `--output-changes`, this is the old end. */
  reference?: Observation;
}

/** A verdict, and the target failure that the drill-down goes on to look for. */
export interface Answer {
  verdict: Conclusion;
  target?: Target;
}

/**
 * Judges by the request's criterion. Until there is a target symptom, any that the criterion admits is a `fail`.
 */
export function criterionFor(request: JobRequest, target: Target = {}): Criterion {
  const { symptom } = target;
  const isTarget = (seen: Symptom, index: number) => {
    // A vague compile error after another one is most likely caused by the first.
    const isFollowOn = index > 0 && isVague(seen) && seen.kind === "compile-error";
    return !symptom || seen === symptom || (!isFollowOn && sameSymptom(symptom, seen, request.files));
  };
  return {
    judge(observation) {
      if (observation.obstacle) return { outcome: "untestable", reason: observation.obstacle };
      const admitted = admittedSymptoms(request, observation, target);
      const found = admitted.find(isTarget);
      if (found) return { outcome: "fail", reason: found.message };
      const other = admitted[0] ?? symptomsOf(observation)[0];
      if (!other) return { outcome: "pass" };
      if (isTolerated(other, request, observation, target)) return { outcome: "pass", reason: other.message };
      return { outcome: request.kind === "run" ? "fail" : "other-failure", reason: other.message };
    },
  };
}

/** Makes the failure in `example` the target: the one that was reported, or else its first. */
export function learn(request: JobRequest, example: Observation, target: Target = {}): Target {
  const { reportedError } = request;
  const admitted = admittedSymptoms(request, example, target);
  const reported =
    reportedError && admitted.find((seen) => !isVague(seen) && isReported(seen, reportedError));
  return { ...target, symptom: reported || (admitted[0] ?? symptomsOf(example)[0]), example };
}

/** Whether the failure shows every time, as one before the run does. */
export function isCertain({ example }: Target): boolean {
  return example !== undefined && example.stage !== "run";
}

export function failureOf({ symptom }: Target): Failure | undefined {
  if (!symptom) return undefined;
  const { stage, kind, message } = symptom;
  // Within one job, any changed output or match is the target. Across jobs, only the text can identify it.
  const normalized = kind === "output" || kind === "match" ? normalizeMessage(message) : symptom.normalized;
  const signature = [stage, kind, ...(normalized?.words ?? []), ...(normalized?.names ?? [])].join(" ");
  return { stage, kind, message, signature };
}

function admittedSymptoms(request: JobRequest, observation: Observation, { reference }: Target): Symptom[] {
  const { stage, matched, findings = [] } = observation;
  if (request.match) return matched === undefined ? [] : [{ stage, kind: "match", message: matched }];
  if (request.sanitize) return findings.map(symptomOfFinding);
  if (!request.outputChanges) return symptomsOf(observation);
  const change = reference && changeOfOutput(observation, reference);
  return change ? [change] : [];
}

function isTolerated(other: Symptom, request: JobRequest, seen: Observation, { reference }: Target): boolean {
  if (request.outputChanges) return ranToEnd(seen);
  return reference !== undefined && symptomsOf(reference).some((usual) => sameSymptom(usual, other));
}
