import type { Conclusion, Failure, JobRequest, Observation, Trial } from "@cubisect/model";
import type { Noise } from "./noise/rules.ts";
import { changeOfOutput, ranToEnd } from "./output.ts";
import { isReported } from "./reported.ts";
import { signatureOf } from "./signature.ts";
import { isVague, type Symptom, sameSymptom, symptomOfFinding, symptomsOf, type Usual } from "./symptom.ts";
import { type SuiteFacts, statusOf, suiteFacts } from "./tests.ts";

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
  /** With `--output-changes`, what is ignored in the output. */
  noise?: Noise;
  usual?: Usual;
  /** Set where the symptom is a line of output, and comes with one exit code. */
  exitCode?: number;
  /** Set where the symptom is a failed test. */
  suite?: SuiteFacts;
  /** Other failures that are known neither to hide the symptom nor to be it in other words. */
  independent?: Symptom[];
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
  const { symptom, usual, exitCode, suite } = target;
  const isTarget = (seen: Symptom, index: number) => {
    // A vague compile error after another one is most likely caused by the first.
    const isFollowOn = index > 0 && isVague(seen) && seen.kind === "compile-error";
    return !symptom || seen === symptom || (!isFollowOn && sameSymptom(symptom, seen, request.files));
  };
  return {
    judge(observation) {
      const { obstacle, ending } = observation;
      if (obstacle) return { outcome: "untestable", reason: obstacle };
      const admitted = admittedSymptoms(request, observation, target);
      const found = admitted.find(isTarget);
      if (found && exitCode !== undefined && ending.kind === "exited" && ending.code !== exitCode) {
        return { outcome: "other-failure", reason: `exit code ${ending.code}, after "${found.message}"` };
      }
      if (found) return { outcome: "fail", reason: found.message };

      const other = admitted[0] ?? symptomsOf(observation, usual)[0];
      const test = symptom?.test;
      const status = test && suite && statusOf(test, observation, suite);
      if (!other && status === "left-out") {
        return { outcome: "untestable", reason: `The test ${test?.name} was skipped or left out.` };
      }
      if (!other) return { outcome: "pass" };
      if (status === "passed" || isTolerated(other, request, observation, target)) {
        return { outcome: "pass", reason: other.message };
      }
      return { outcome: request.kind === "run" ? "fail" : "other-failure", reason: other.message };
    },
  };
}

/** Makes the failure in `example` the target: the one that was reported, or else its first. */
export function learn(request: JobRequest, example: Observation, target: Target = {}): Target {
  const admitted = admittedSymptoms(request, example, target);
  const symptom = reportedAmong(admitted, request) ?? admitted[0] ?? symptomsOf(example)[0];
  return { ...target, symptom, example, suite: symptom?.test && suiteFacts(symptom.test, example, []) };
}

export function reportedAmong(symptoms: Symptom[], { reportedError }: JobRequest): Symptom | undefined {
  if (!reportedError) return undefined;
  return symptoms.find((seen) => !isVague(seen) && isReported(seen, reportedError));
}

/** Whether the failure shows every time, as one before the run does. */
export function isCertain({ example }: Target): boolean {
  return example !== undefined && example.stage !== "run";
}

export function failureOf({ symptom }: Target): Failure | undefined {
  if (!symptom) return undefined;
  const { stage, kind, message } = symptom;
  return { stage, kind, message, signature: signatureOf(symptom) };
}

function admittedSymptoms(request: JobRequest, observation: Observation, target: Target): Symptom[] {
  const { stage, matched, findings = [] } = observation;
  if (request.match) return matched === undefined ? [] : [{ stage, kind: "match", message: matched }];
  if (request.sanitize) return findings.map(symptomOfFinding);
  if (!request.outputChanges) return symptomsOf(observation, target.usual);
  const change = target.reference && changeOfOutput(observation, target.reference, target.noise);
  return change ? [change] : [];
}

function isTolerated(other: Symptom, request: JobRequest, seen: Observation, target: Target): boolean {
  if (request.outputChanges) return ranToEnd(seen);
  const { reference, example, usual, independent = [] } = target;
  const isAmong = (known: Symptom[], symptom: Symptom) => known.some((one) => sameSymptom(one, symptom));
  if (reference && isAmong(symptomsOf(reference, usual), other)) return true;
  if (!example || independent.length === 0 || !exitedByItself(seen)) return false;
  // What it shares with the example, beside a failure of its own, is a footer.
  const symptoms = symptomsOf(seen, usual);
  const rest = symptoms.filter((symptom) => !isAmong(independent, symptom));
  return (
    rest.length < symptoms.length && rest.every((symptom) => isAmong(symptomsOf(example, usual), symptom))
  );
}

/** A shell reports a command that it could not start, a timeout or a crash with an exit code of 124 or more. */
function exitedByItself({ stage, ending, cudaError }: Observation): boolean {
  return stage === "run" && !cudaError && ending.kind === "exited" && ending.code < 124;
}
