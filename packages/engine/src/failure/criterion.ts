import type { Failure, JobRequest, Observation, Trial, Verdict } from "@cubisect/model";
import { normalizeMessage } from "./normalize.ts";
import { changeOfOutput, ranThrough } from "./output.ts";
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

/** A verdict, and the target with which a finer axis can look for the same failure. */
export interface Answer {
  verdict: Verdict;
  target?: Target;
}

/** Judges by the request's criterion. Until a symptom is hunted, any that the criterion admits is a `fail`. */
export function criterionFor(request: JobRequest, target: Target = {}): Criterion {
  const { symptom } = target;
  const isTarget = (seen: Symptom, index: number) => {
    // A vague error that follows another is most likely its echo.
    const isEcho = index > 0 && isVague(seen) && seen.kind === "compile-error";
    return !symptom || seen === symptom || (!isEcho && sameSymptom(symptom, seen, request.files));
  };
  return {
    judge(observation) {
      if (observation.obstacle) return { outcome: "untestable", reason: observation.obstacle };
      const admitted = admittedSymptoms(request, observation, target);
      const hunted = admitted.find(isTarget);
      if (hunted) return { outcome: "fail", reason: hunted.message };
      const other = admitted[0] ?? symptomsOf(observation)[0];
      if (!other) return { outcome: "pass" };
      if (isTolerated(other, request, observation, target)) return { outcome: "pass", reason: other.message };
      return { outcome: request.kind === "run" ? "fail" : "other-failure", reason: other.message };
    },
  };
}

/** Takes up the target for the failure that `example` shows: the one that was reported, or else its first. */
export function learn(request: JobRequest, example: Observation, target: Target = {}): Target {
  const { reportedError } = request;
  const admitted = admittedSymptoms(request, example, target);
  const reported =
    reportedError && admitted.find((seen) => !isVague(seen) && isReported(seen, reportedError));
  return { ...target, symptom: reported || (admitted[0] ?? symptomsOf(example)[0]), example };
}

/** A failure of the build needs no luck to show. */
export function isCertain({ example }: Target): boolean {
  return example !== undefined && example.stage !== "run";
}

export function failureOf({ symptom }: Target): Failure | undefined {
  if (!symptom) return undefined;
  const { stage, kind, message } = symptom;
  // Within one job any changed output or match is the hunted one. Between jobs, only its text tells.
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
  if (request.outputChanges) return ranThrough(seen);
  return reference !== undefined && symptomsOf(reference).some((usual) => sameSymptom(usual, other));
}
