import {
  type FailedTest,
  type Files,
  type Finding,
  type Observation,
  type ReadError,
  type Stage,
  succeeded,
} from "@cubisect/model";
import { isFooter, type Line, linesOf, sourceFileIn } from "./lines.ts";
import { isGeneric, isReworded, type NormalizedMessage, normalizeMessage, sameMessage } from "./normalize.ts";
import { HOME_MADE, type TestId } from "./tests.ts";

/** One thing that went wrong in a trial. */
export interface Symptom extends Pick<ReadError, "file" | "line"> {
  stage: Stage;
  kind: string;
  /** One line, as it was seen. */
  message: string;
  /** The message in comparable form. It is absent where the kind alone identifies the failure. */
  normalized?: NormalizedMessage;
  test?: TestId & Pick<FailedTest, "how">;
  /** The last kernel that was launched before a fault of the GPU. */
  kernel?: string;
  /** Set where no line complains: the exit code, and the shapes of the lines that no passing run prints. */
  unexplained?: { code: number; shapes: ReadonlySet<string> };
  /** The message is only the last line printed, and no passing run has shown whether it is always there. */
  isGuess?: boolean;
}

/** What runs that succeed print too, and which therefore belongs to no failure. */
export interface Usual {
  shapes: ReadonlySet<string>;
  /** Such as an exception that is logged and survived, or a test whose failure the script ignores. */
  symptoms: Symptom[];
}

/** One memory bug shows as any of these, depending on what the stray access happens to hit. */
const MEMORY_FAULTS = [700, 714, 715, 716, 717, 718, 719];
export const MEMORY_FAULT_TEXT =
  /illegal.?(?:memory access|address|instruction)|misaligned.?address|unspecified launch failure|(?:ERROR_|cudaError)LAUNCH_?FAIL/i;

const FROM_COMPILERS = ["compile-error", "link-error", "compiler-crash"];

/** Without a passing run to compare with, these words mark a last line as a likely diagnostic. */
const DIAGNOSTIC_WORDS =
  /\b(?:no|not|too|out of|missing|unable|denied|illegal|differs?|overflow|corrupt\w*|exceed\w*|unknown|unsupported)\b/i;
const MOST_COMPLAINTS = 20;

const known = new WeakMap<Observation, { usual?: Usual; symptoms: Symptom[] }>();
/** By a search's oldest clean run. The same `Usual` is given until it grows, so that symptoms stay cached. */
const usuals = new WeakMap<Observation, { seen: Set<Observation>; usual: Usual }>();

/** Learns from those of the trials that succeeded, if any did. */
export function usualIn(observations: Observation[]): Usual | undefined {
  const clean = observations.filter(({ ending, cudaError }) => succeeded(ending) && !cudaError);
  const [first] = clean;
  if (!first) return undefined;
  const learned = usuals.get(first) ?? {
    seen: new Set(),
    usual: { shapes: new Set<string>(), symptoms: [] },
  };
  usuals.set(first, learned);
  for (const observation of clean.filter((one) => !learned.seen.has(one))) {
    learned.seen.add(observation);
    const { shapes, symptoms } = learned.usual;
    const newShapes = linesOf(observation).flatMap(({ shape }) => (shapes.has(shape) ? [] : shape));
    const newSymptoms = reportedSymptoms(observation).filter(
      (one) => !symptoms.some((old) => sameSymptom(old, one)),
    );
    if (newShapes.length + newSymptoms.length === 0) continue;
    learned.usual = { shapes: new Set([...shapes, ...newShapes]), symptoms: [...symptoms, ...newSymptoms] };
  }
  return learned.usual;
}

/** Everything that went wrong in a trial, the most informative first. */
export function symptomsOf(observation: Observation, usual?: Usual): Symptom[] {
  const cached = known.get(observation);
  if (cached && cached.usual === usual) return cached.symptoms;
  const symptoms = readSymptoms(observation, usual);
  known.set(observation, { usual, symptoms });
  return symptoms;
}

function readSymptoms(observation: Observation, usual: Usual | undefined): Symptom[] {
  const { stage, ending, cudaError } = observation;
  if (succeeded(ending) && !cudaError) return [];
  const reported = reportedSymptoms(observation).filter(
    (symptom) => !usual?.symptoms.some((harmless) => sameSymptom(harmless, symptom)),
  );
  const tests = reported.filter(({ test }) => test);
  // Whatever a program prints or returns after a fault of the GPU follows from that fault.
  if (cudaError) {
    const { code, name, kernel } = cudaError;
    const kind = MEMORY_FAULTS.includes(code) ? "memory-fault" : name;
    const fault = { stage, kind, message: `${name} (${code})`, kernel };
    const test = tests[0]?.test;
    if (!test) return [fault];
    const message = `${failedTest(test.name)} (${name})`;
    return [{ stage, kind: "test", message, test: { ...test, how: kind } }, fault];
  }
  if (ending.kind === "over-limit") {
    const message = `the ${stage} went over its ${ending.limit} limit`;
    return [...tests, { stage, kind: `${ending.limit}-limit`, message }];
  }
  const lines = () => linesOf(observation).filter(({ shape }) => !usual?.shapes.has(shape));
  if (ending.kind === "exited") {
    if (reported.length === 0) return symptomsOfLines(stage, ending.code, lines(), usual);
    if (!usual || !reported.every(mayBeFooter)) return reported;
    const isOwn = ({ text }: Line) =>
      !reported.some(({ test, message }) => text.includes(test?.name ?? message));
    const complaints = complaintsAmong(stage, lines().filter(isOwn));
    return tests.length > 0 ? [...reported, ...complaints] : [...complaints, ...reported];
  }
  if (reported.length > tests.length) return reported;
  // A program that aborts has often just said why.
  const last = lines().at(-1);
  const why = ending.signal === "SIGABRT" && last?.isOnStderr && last.isComplaint ? last.text : undefined;
  const message = `killed by ${ending.signal}${why ? ` after "${why}"` : ""}`;
  return [
    ...tests,
    { stage, kind: ending.signal, message, ...(why && { normalized: normalizeMessage(why) }) },
  ];
}

/** The failed tests that a runner named, then the errors that the language recognized. */
function reportedSymptoms({ stage, tests = [], errors }: Observation): Symptom[] {
  const failed = tests.flatMap(({ runner, failed }) =>
    failed.map(({ name, how, message = how }) => ({
      stage,
      kind: "test",
      message: failedTest(name) + (message ? ` (${message})` : ""),
      test: { runner, name, how },
    })),
  );
  // C++ prints an uncaught exception's type, which many failures share, and then its message.
  const isBareType = ({ kind, message }: ReadError, at: number) =>
    kind === "exception" && /^'[^']*'$/.test(message) && errors[at + 1]?.kind === "exception";
  return [
    ...failed,
    ...errors.flatMap((error, at) => (isBareType(error, at) ? [] : symptomOfError(stage, error))),
  ];
}

function failedTest(name: string): string {
  return `${name.replace(/^(?!test )/i, "test ")} failed`;
}

/** Whether an earlier line may say more, as before "Validation: FAILED" or `RuntimeError: 2 checks failed`. */
function mayBeFooter({ test, kind, normalized }: Symptom): boolean {
  if (test) return test.runner === HOME_MADE;
  return (kind === "exception" || kind === "assertion") && normalized !== undefined && isGeneric(normalized);
}

/** The lines that complain of something in particular, the last first. */
function complaintsAmong(stage: Stage, lines: Line[]): Symptom[] {
  const distinct = new Map(lines.filter(({ isComplaint }) => isComplaint).map((line) => [line.shape, line]));
  return [...distinct.values()]
    .slice(-MOST_COMPLAINTS)
    .filter((line) => !isFooter(line))
    .reverse()
    .map(({ text }) => symptomOfComplaint(stage, text));
}

/** For output in which nothing was recognized: each line that complains, or else the exit code. */
function symptomsOfLines(stage: Stage, code: number, lines: Line[], usual: Usual | undefined): Symptom[] {
  const complaints = complaintsAmong(stage, lines);
  if (complaints.length > 0) return complaints;

  const plain = lines.filter(({ isComplaint }) => !isComplaint);
  const lastOnStderr = plain.findLast(({ isOnStderr }) => isOnStderr);
  const telling = usual ? plain : plain.filter((line) => line === lastOnStderr);
  const unexplained = { code, shapes: new Set(telling.map(({ shape }) => shape)) };
  const line = lastOnStderr ?? lines.findLast(({ isComplaint }) => isComplaint);
  if (!line) return [{ stage, kind: `exit-${code}`, message: `exit code ${code}`, unexplained }];
  const isGuess = !usual && !DIAGNOSTIC_WORDS.test(line.text);
  const message = isGuess && lastOnStderr ? `exit code ${code}, after "${line.text}"` : line.text;
  return [{ stage, kind: "message", message, unexplained, isGuess }];
}

/** A line that says only where a check failed is known by its file. */
function symptomOfComplaint(stage: Stage, message: string): Symptom {
  const symptom = symptomOfError(stage, { kind: "message", message });
  const { normalized } = symptom;
  const file = sourceFileIn(message);
  return file && normalized && isGeneric(normalized)
    ? { ...symptom, normalized: { ...normalized, names: [file] } }
    : symptom;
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
  if (a.test || b.test) return a.test?.name === b.test?.name && a.test?.how === b.test?.how;
  if (a.unexplained && b.unexplained) {
    const [one, other] = [a.unexplained.shapes, b.unexplained.shapes];
    const isPartOf = (part: typeof one, whole: typeof one) => [...part].every((shape) => whole.has(shape));
    return a.unexplained.code === b.unexplained.code && (isPartOf(one, other) || isPartOf(other, one));
  }
  if (a.unexplained || b.unexplained) return false;
  if (!a.normalized || !b.normalized) return a.kind === b.kind;
  if (a.kind !== b.kind && a.kind !== "message" && b.kind !== "message") return false;
  const isElsewhere = a.file !== undefined && a.file === b.file && a.file in files && a.line !== b.line;
  if (isElsewhere && (isVague(a) || a.kind === "assertion")) return false;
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
