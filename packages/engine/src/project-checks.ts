import {
  type Axis,
  InputError,
  type JobRequest,
  listed,
  needsNoReproducer,
  type Observation,
  succeeded,
  type Trial,
} from "@cubisect/model";
import { sameSymptom, symptomsOf } from "./failure/symptom.ts";

/** How a shell says that it could not start a command. */
const NOT_STARTED = [126, 127];

export function couldNotStart({ ending }: Observation): boolean {
  return ending.kind === "exited" && NOT_STARTED.includes(ending.code);
}

/** Stops a job whose own commands or test cannot work, as soon as the trials of both ends show that. */
export function refuseBadCommands(request: JobRequest, axis: Axis | undefined, trials: Trial[]): void {
  if (!needsNoReproducer(request)) return;
  const at = (position: number | undefined) =>
    trials.find(({ candidate }) => position !== undefined && candidate === axis?.candidates.at(position)?.id);
  const [older, newer] = (axis ? [at(axis.oldEnd), at(-1)] : [trials[0], trials[0]]).map(
    (end) => end?.observation,
  );
  if (!newer) return;
  if (newer.nearestTests && (older?.nearestTests || axis?.oldEnd === undefined))
    throw unknownTest(request, newer.nearestTests, axis);
  const failure = axis && older && !request.match && sharedFailure(older, newer);
  if (!failure) return;

  const { stage } = newer;
  if (stage !== "run") {
    throw new InputError(
      `The ${stage === "setup" ? "set-up" : "build"} fails at both ends, so there is nothing to compare: ${failure}`,
    );
  }
  if (request.run && couldNotStart(newer)) {
    throw new InputError(
      `--run cannot be started at either end: ${failure}. It runs at the top of a checkout. ` +
        "Give a script that is not committed as the reproducer, and build the program with --build.",
    );
  }
}

function unknownTest({ test }: JobRequest, nearest: string[], axis: Axis | undefined): InputError {
  const hint =
    nearest.length > 0
      ? `The nearest are ${listed(nearest)}.`
      : "--test takes the name of a CTest test, or a pytest id such as tests/test_sort.py::test_keys. " +
        "If the project needs options to build its tests, give them with --flags.";
  return new InputError(
    `There is no test ${test} at ${axis ? "either end" : "that commit"}. ${hint} To use a test of another commit, add --take REF:PATH.`,
  );
}

/** The first error of the newer trial, if the older one has it too. */
function sharedFailure(older: Observation, newer: Observation): string | undefined {
  if (succeeded(newer.ending) || older.stage !== newer.stage) return undefined;
  if (newer.obstacle)
    return newer.stage !== "run" && newer.obstacle === older.obstacle && !isSkip(newer)
      ? newer.obstacle
      : undefined;
  const [first, ...rest] = symptomsOf(newer);
  const old = symptomsOf(older);
  if (!first || ![first, ...rest].every((one) => old.some((other) => sameSymptom(one, other))))
    return undefined;
  const error = newer.errors[0];
  return error?.file ? `${error.file}${error.line ? `:${error.line}` : ""}: ${error.message}` : first.message;
}

function isSkip({ stage, ending }: Observation): boolean {
  return stage === "install" || (ending.kind === "exited" && ending.code === 125);
}
