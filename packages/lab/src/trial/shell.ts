import type { Ending, Observation } from "@cubisect/model";
import { join as shellLine } from "shlex";
import { INSIDE, stack } from "../layer.ts";
import type { TrialExecutor } from "../steps/executor.ts";
import { StepFailed } from "../steps/failure.ts";
import type { Step } from "../steps/step.ts";
import type { Installer } from "./installer.ts";
import { Observer } from "./observer.ts";
import { prepare, type TrialPlan } from "./trial.ts";

const SCRIPTS = "/cubisect/shell";

export interface WantedShell {
  /** Default: bash. */
  command?: string[];
  /** Variables that describe the user's terminal. */
  env: Record<string, string>;
  /** Called once the candidate is built, or has failed to build, just before the command starts. */
  ready(build: Observation, scripts: string[]): void;
}

/** How the command ended, or what kept the candidate from being installed. */
export type ShellResult = { ending: Ending } | { failure: Observation };

/** Starts a command in place of a trial's run, on this process's own streams. A failed build does not stop it. */
export async function openShell(
  plan: TrialPlan,
  { command, env, ready }: WantedShell,
  installer: Installer,
  executor: TrialExecutor,
): Promise<ShellResult> {
  const { spec, language, options, withInput, gpu } = plan;
  const observer = new Observer(language, options, executor.seconds);
  try {
    const { installed, output, built } = await prepare(plan, installer, executor);
    const compiler = output?.value.command;
    // The program is a copy, so that it can be built again after an edit.
    const program = output && {
      inputs: { [INSIDE.build]: { ...output.input, writable: Boolean(compiler) } },
    };
    const run = withInput(language.run(spec, stack(installed, program)));
    // The commands are in variables, where the user can read them, and where paths are rewritten without a sandbox.
    const commands = {
      CUBISECT_TEST_COMMAND: lineOf(run),
      ...(compiler && { CUBISECT_BUILD_COMMAND: lineOf({ command: compiler, cwd: INSIDE.work }) }),
    };
    const files = {
      "run-test": '#!/bin/sh\neval "$CUBISECT_TEST_COMMAND"\n',
      ...(compiler && { "run-build": '#!/bin/sh\neval "$CUBISECT_BUILD_COMMAND"\n' }),
    };
    ready(observer.build(built), Object.keys(files));
    const step: Step = {
      ...run,
      command: command ?? [installed.substitutes.bash ?? "bash"],
      stdin: undefined,
      env: { ...env, ...commands, ...run.env, PATH: [SCRIPTS, run.env.PATH].filter(Boolean).join(":") },
      inputs: { ...run.inputs, [SCRIPTS]: { kind: "files", files } },
    };
    return { ending: await executor.attach(step, gpu) };
  } catch (error) {
    if (error instanceof StepFailed) return { failure: observer.failure(error) };
    throw error;
  }
}

function lineOf({ command, cwd = "/tmp", stdin }: Pick<Step, "command" | "cwd" | "stdin">): string {
  const input = stdin ? ` <${shellLine([stdin])}` : "";
  return `cd ${shellLine([cwd])} && exec ${shellLine(command)} "$@"${input}`;
}
