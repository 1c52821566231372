import { toNumber } from "@cubisect/intake/command-line";
import { type Command, Option } from "commander";

const actions = () => import("./actions.ts");

/** The forms in which a command can print a job. */
export function addFormats(command: Command): Command {
  return command
    .option("--json", "print the job as JSON")
    .addOption(
      new Option("--markdown", "print the verdict as Markdown, ready for an issue").conflicts("json"),
    );
}

/** The commands for jobs that exist. Each is loaded when it is called, so that other commands start quickly. */
export function addStoredJobCommands(program: Command): void {
  const command = (usage: string, description: string) =>
    program
      .command(usage)
      .description(description)
      .option("--server <URL>", "a service's jobs, in place of those in CUBISECT_HOME");

  command("jobs", "list the jobs, newest first")
    .option("--limit <N>", "how many", toNumber, 50)
    .option("--json", "print JSON")
    .action(async (options) => (await actions()).list(options));
  addFormats(command("show <ID>", "print a job's verdict, or how far it has come"))
    .option("--csv <FILE>", "also write a sweep's table as CSV")
    .option("--out <DIR>", "save a reduction's result in this new folder")
    .action(async (id, options) => (await actions()).show(id, options));
  addFormats(command("cancel <ID>", "stop a job, and keep its trials")).action(async (id, options) =>
    (await actions()).cancel(id, options),
  );
  addFormats(command("resume <ID>", "go on with a job from the trials that it has"))
    .option("--max-trials <N>", "a larger budget of trials, those that it has included", toNumber)
    .option("--max-time <SECONDS>", "the budget of time, from now", toNumber)
    .option("--out <DIR>", "save a reduction's result in this new folder")
    .option("--fail-on-regression", "exit with 3 if the verdict holds one")
    .action(async (id, options) => (await import("./resume.ts")).resume(id, options));
  command("shell <ID> [COMMAND...]", "open a candidate's sandbox, with its build and the GPU")
    .usage("[options] <ID> [-- COMMAND...]")
    .option("--at <CANDIDATE>", "a version, a commit, or the verdict's side old or new", "new")
    .action(async (id, words, options) => (await import("./shell.ts")).shell(id, words, options));
  command("export <ID> <DIR>", "write the reproducer, the verdict, and scripts that rerun both sides")
    .option("--json", "print what was written as JSON")
    .action(async (id, folder, options) => (await import("./export.ts")).exportJob(id, folder, options));
}
