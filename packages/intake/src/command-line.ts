import { flagOf, JobOptions, SanitizerTool } from "@cubisect/model/options";
import { type Command, InvalidArgumentError, Option } from "commander";
import * as z from "zod";

/** Adds every job option to a command, and two that a post answers. Values are checked later, by `requestFrom`. */
export function addJobOptions(command: Command): Command {
  for (const [name, schema] of Object.entries(JobOptions.shape)) command.addOption(optionFor(name, schema));
  command.option("--reproducer <N>", "which of a post's reproducers to run (default: the first)", toNumber);
  command.option(
    "--reported-error <TEXT>",
    "the error that a bug report quotes, which is the one to look for",
  );

  // Commander would take whatever follows a bare --sanitize, such as the reproducer, for its tool.
  const parse = command.parseOptions.bind(command);
  command.parseOptions = (words) =>
    parse(
      words.map((word, index) =>
        word === "--sanitize" && !SanitizerTool.safeParse(words[index + 1]).success
          ? "--sanitize=memcheck"
          : word,
      ),
    );
  return command;
}

/** The options that the user typed, without defaults, which would override what a post says. */
export function givenOptions(command: Command): Record<string, unknown> {
  const names = [...Object.keys(JobOptions.shape), "reproducer", "reportedError"];
  const given = names.filter((name) => command.getOptionValueSource(name) === "cli");
  return Object.fromEntries(given.map((name) => [name, command.getOptionValue(name)]));
}

function optionFor(name: string, schema: z.ZodOptional | z.ZodDefault): Option {
  const { description, "x-value": value } = schema.meta() ?? {};
  const fallback = schema instanceof z.ZodDefault ? schema.def.defaultValue : undefined;
  const flag = flagOf(name);

  if (typeof value !== "string")
    return new Option(fallback ? flag.replace("--", "--no-") : flag, description);
  if (value.startsWith("["))
    return new Option(`${flag} ${value}`, description).choices(SanitizerTool.options);
  const option = new Option(`${flag} <${value}>`, description);
  if (Array.isArray(fallback)) return option.argParser((next, earlier: string[] = []) => [...earlier, next]);
  if (schema.unwrap() instanceof z.ZodNumber) return option.argParser(toNumber).default(fallback);
  return option;
}

export function toNumber(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("Give a number.");
  return Number(text);
}
