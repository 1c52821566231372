import {
  type Files,
  type Finding,
  type Observation,
  type ReadError,
  type Stage,
  succeeded,
} from "@cubisect/model";
import { isReworded, type NormalizedMessage, normalizeMessage, sameMessage } from "./normalize.ts";

/** One thing that went wrong in a trial. */
export interface Symptom extends Pick<ReadError, "file" | "line"> {
  stage: Stage;
  kind: string;
  /** One line, as it was seen. */
  message: string;
  /** The message in comparable form. It is absent where the kind alone identifies the failure. */
  normalized?: NormalizedMessage;
}

/** One memory bug shows as any of these, depending on what the stray access happens to hit. */
const MEMORY_FAULTS = [700, 714, 715, 716, 717, 718, 719];
export const MEMORY_FAULT_TEXT =
  /illegal.?(?:memory access|address|instruction)|misaligned.?address|unspecified launch failure|(?:ERROR_|cudaError)LAUNCH_?FAIL/i;

const FROM_COMPILERS = ["compile-error", "link-error", "compiler-crash"];

const FAILURE_WORDS =
  /error|fail|wrong|bad\b|mismatch|incorrect|unexpected|expected|invalid|broken|cannot|abort|fault/i;
/** A shell's trace, a warning, a rule, or what make and the shell add after any failure. */
const IRRELEVANT_LINE =
  /^\++ |^\W*(?:warning|note|hint|info)\b|: warning\b|^\P{L}*$|^g?make(?:\[\d+\])?: |^ninja: /iu;
const LONGEST_LINE = 300;

const known = new WeakMap<Observation, Symptom[]>();

/** Everything that went wrong in a trial, the most informative first. */
export function symptomsOf(observation: Observation): Symptom[] {
  const symptoms = known.get(observation) ?? readSymptoms(observation);
  known.set(observation, symptoms);
  return symptoms;
}

function readSymptoms(observation: Observation): Symptom[] {
  const { stage, ending, cudaError, errors } = observation;
  // Whatever a program prints or returns after a fault of the GPU follows from that fault.
  if (cudaError) {
    const kind = MEMORY_FAULTS.includes(cudaError.code) ? "memory-fault" : cudaError.name;
    return [{ stage, kind, message: `${cudaError.name} (${cudaError.code})` }];
  }
  if (succeeded(ending)) return [];
  if (ending.kind === "over-limit") {
    return [
      { stage, kind: `${ending.limit}-limit`, message: `the ${stage} went over its ${ending.limit} limit` },
    ];
  }
  if (errors.length > 0) return errors.map((error) => symptomOfError(stage, error));
  if (ending.kind === "signalled")
    return [{ stage, kind: ending.signal, message: `killed by ${ending.signal}` }];
  const line = failureLine(observation);
  if (line) return [symptomOfError(stage, { kind: "message", message: line })];
  return [{ stage, kind: `exit-${ending.code}`, message: `exit code ${ending.code}` }];
}

/** The line of output that best explains a failure, for when no language has recognized an error in it. */
function failureLine({ stdout, stderr }: Observation): string | undefined {
  const linesOf = (text: string) =>
    text
      .split("\n")
      .map((line) => line.trim().slice(0, LONGEST_LINE))
      .filter((line) => !IRRELEVANT_LINE.test(line));
  const failure = [...linesOf(stdout), ...linesOf(stderr)].findLast((line) => FAILURE_WORDS.test(line));
  return failure ?? linesOf(stderr).at(-1);
}

function symptomOfError(stage: Stage, error: ReadError): Symptom {
  const { message } = error;
  if (stage === "run" && MEMORY_FAULT_TEXT.test(message)) return { stage, kind: "memory-fault", message };
  return { ...error, stage, normalized: normalizeMessage(message) };
}

/** A finding of the sanitizer is known by its kind and its kernel. */
export function symptomOfFinding({ kind, message, kernel }: Finding): Symptom {
  const family = /^(illegal|misaligned)-address$/.test(kind) ? "memory-fault" : kind;
  return {
    stage: "run",
    kind: family,
    message,
    ...(kernel && { normalized: normalizeMessage(`"${kernel}"`) }),
  };
}

/**
 * Whether two symptoms are one failure. `files` are the reproducer's, whose lines are the same for every
 * candidate.
 */
export function sameSymptom(a: Symptom, b: Symptom, files: Files = {}): boolean {
  if (a.kind === "match") return b.kind === "match";
  if (a.stage !== b.stage) return false;
  if (!a.normalized || !b.normalized) return a.kind === b.kind;
  if (a.kind !== b.kind && a.kind !== "message" && b.kind !== "message") return false;
  const isElsewhere = a.file !== undefined && a.file === b.file && a.file in files && a.line !== b.line;
  if (isElsewhere && isVague(a)) return false;
  return (
    sameMessage(a.normalized, b.normalized) ||
    (FROM_COMPILERS.includes(a.kind) && isReworded(a.normalized, b.normalized))
  );
}

/**
 * Whether many different faults give this message, as with "expected an expression" or a bare `AssertionError`.
 */
export function isVague({ normalized }: Symptom): boolean {
  return (
    normalized !== undefined &&
    normalized.words.length <= 3 &&
    normalized.names.every((name) => name.endsWith("Error"))
  );
}
