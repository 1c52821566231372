import { addJobOptions, givenOptions } from "@cubisect/intake/command-line";
import type { Command } from "commander";

const actions = () => import("./actions.ts");

/** The actions are loaded when one is called, so that other commands start quickly. */
export function addWatchCommands(program: Command): void {
  const watch = program
    .command("watch")
    .description("have a service rerun a reproducer or a test on a schedule, and bisect what changes");
  const command = (usage: string, description: string) =>
    watch
      .command(usage)
      .description(description)
      .option("--server <URL>", "the service", "http://127.0.0.1:8080")
      .option("--json", "print JSON");

  const add = addJobOptions(
    command("add <NAME> [REPRO]", "save a watch, and take its first point")
      .requiredOption("--follow <WHAT>", "toolkit, branch:NAME of --repo, or a package such as conda:cccl")
      .option(
        "--schedule <WHEN>",
        'an interval such as 6h, or cron in UTC such as "0 3 * * *" (default: 1d)',
      ),
  ).action(async (name, repro, options) => (await actions()).add(name, repro, givenOptions(add), options));

  const change = addJobOptions(
    command("change <NAME> [REPRO]", "change what a watch follows, its reproducer or its options")
      .option("--follow <WHAT>", "what to follow from now on")
      .option("--schedule <WHEN>", "when to take points")
      .option("--unset <OPTIONS>", "options to take away, such as toolkit,min-change"),
  ).action(async (name, repro, options) =>
    (await actions()).change(name, repro, givenOptions(change), options),
  );

  command("list", "list the watches").action(async (options) => (await actions()).list(options));
  command("show <NAME>", "show a watch, its latest points and its open alerts").action(
    async (name, options) => (await actions()).show(name, options),
  );
  command("run <NAME>", "take a point now").action(async (name, options) =>
    (await actions()).run(name, options),
  );
  command("pause <NAME>", "take no more points").action(async (name, options) =>
    (await actions()).update(name, { paused: true }, options),
  );
  command("resume <NAME>", "take points again").action(async (name, options) =>
    (await actions()).update(name, { paused: false }, options),
  );
  command("schedule <NAME> <WHEN>", "change when points are taken").action(async (name, schedule, options) =>
    (await actions()).update(name, { schedule }, options),
  );
  command("remove <NAME>", "remove a watch, with its points and alerts").action(async (name, options) =>
    (await actions()).remove(name, options),
  );
  command("alerts [NAME]", "list the open alerts, of one watch or of all")
    .option("--all", "also those that were acknowledged")
    .action(async (name, options) => (await actions()).alerts(name, options));
  command("ack <ID>", "acknowledge an alert").action(async (id, options) =>
    (await actions()).acknowledge(id, options),
  );
}
