import { split } from "shlex";
import { InputError } from "./errors.ts";
import { flagOf, type JobOptions, runsProgram } from "./options.ts";
import { testKindOf } from "./project.ts";

const PROGRAM_OPTIONS = ["env", "args", "stdin", "data"] as const;

/** What is given to the program alone, and to no install or build. */
export type ProgramOptions = Pick<JobOptions, (typeof PROGRAM_OPTIONS)[number]>;

/** The variables that cubisect sets for a run, and why the user cannot. */
const RESERVED: [RegExp, string][] = [
  [/^CUDA_VISIBLE_DEVICES$/, "cubisect sets it to the GPU of each run. Choose one with --gpu"],
  [/^CUDA_INJECTION(32|64)_PATH$/, "it loads the probe, which sees the faults and times of kernels"],
  [/^CUBISECT_/, "such names are cubisect's own"],
];

/** Of a name that is given twice, the last value holds. */
export function variablesOf({ env }: Pick<JobOptions, "env">): Record<string, string> {
  return Object.fromEntries(
    env.map((pair) => [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)]),
  );
}

export function argumentsOf({ args }: Pick<JobOptions, "args">): string[] {
  try {
    return args ? split(args) : [];
  } catch {
    throw new InputError(`--args has an unclosed quote or a stray backslash: ${args}`);
  }
}

export function checkProgramOptions(options: JobOptions): void {
  argumentsOf(options);
  for (const name of Object.keys(variablesOf(options))) {
    const why = RESERVED.find(([pattern]) => pattern.test(name))?.[1];
    if (why) throw new InputError(`--env cannot set ${name}: ${why}.`);
  }
}

/** A note for each option that does not reach the program. */
export function unusedProgramOptions(options: JobOptions): string[] {
  if (!runsProgram(options)) {
    return PROGRAM_OPTIONS.filter((option) => options[option]?.length).map(
      (option) => `${flagOf(option)} was not used: it is for the program alone, and this job only builds it.`,
    );
  }
  const { args, test } = options;
  return args && test !== undefined && testKindOf(test) === "ctest"
    ? [
        "--args went to ctest, which passes nothing on to the test. To give the test's program arguments, use --build and --run.",
      ]
    : [];
}
