import { addJobOptions, givenOptions } from "@cubisect/intake/command-line";
import type { JobKind } from "@cubisect/model";
import { Command } from "commander";
import { version } from "../../../package.json";
import { addFormats, addStoredJobCommands } from "./jobs/commands.ts";
import { addServiceCommands } from "./service/commands.ts";
import { addWatchCommands } from "./watch/commands.ts";

const JOBS: [JobKind, string][] = [
  ["bisect", "find where behaviour changes along one axis"],
  ["sweep", "test or time every candidate; several axes make a matrix"],
  ["compare", "time two candidates in turns, on a whole suite of benchmarks"],
  ["reduce", "shrink a reproducer for as long as it tells two candidates apart"],
  ["run", "try one environment, with a diagnosis"],
];
const REPRO = "a source file, a folder, an archive, or a post saved as .md or .txt";

const EXAMPLES = `
Examples:
  cubisect bisect repro.cu --toolkit 12.0..13.2
  cubisect bisect repro.cu --repo ~/cccl --commits v2.2.0..v2.3.0
  cubisect bisect --commits v1.4..main --test sort_by_key
  cubisect bisect mwe.jl --package julia:CUDA@5.7..5.8 --flags=--check-bounds=no
  cubisect sweep kernel.cu --toolkit 12.0..13.2 --metric kernel-time
  cubisect reduce repro.cu --toolkit 12.4,12.6 --out small
  cubisect compare bench.py --commits main,HEAD --fail-on-regression`;

/** To start quickly, this file imports no whole package, and each command is loaded only when it is called. */
export function buildProgram(): Command {
  const program = new Command("cubisect")
    .description("Finds the release, the commit and the lines that broke or slowed a GPU program.")
    .version(version)
    .addHelpText("after", EXAMPLES)
    .configureOutput({ outputError: (message, write) => write(message.replace(/^error:/, "cubisect:")) })
    .showHelpAfterError("Add --help to see what it takes.")
    .exitOverride();

  for (const [kind, description] of JOBS) {
    const command = addJobOptions(
      program
        .command(kind)
        .description(description)
        .argument("[REPRO]", `${REPRO}; --test, --run and --build need none`),
    ).option("--server <URL>", "submit to a service, and follow the job there");
    addFormats(command).action(async (repro, options) => {
      const { runJob } = await import("./job/run-job.ts");
      await runJob(repro, { kind, ...givenOptions(command) }, options);
    });
    if (kind !== "run") command.option("--fail-on-regression", "exit with 3 if the verdict holds one");
    if (kind === "reduce") command.option("--out <DIR>", "save the result in this new folder");
    if (kind === "sweep") command.option("--csv <FILE>", "also write the table as CSV");
  }

  addStoredJobCommands(program);

  const inspect = addJobOptions(
    program
      .command("inspect")
      .description("show what would be run, and run nothing")
      .argument("[REPRO]", REPRO),
  )
    .option("--json", "print JSON")
    .action(
      async (repro, options): Promise<void> =>
        (await import("./inspect.ts")).inspect(repro, givenOptions(inspect), options),
    );

  program
    .command("doctor")
    .description("say what this machine can test, and how to get what it lacks")
    .option("--json", "print JSON")
    .action(async (options) => (await import("./doctor.ts")).doctor(options));

  addWatchCommands(program);
  addServiceCommands(program);
  return program;
}
