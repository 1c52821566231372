import { addJobOptions, givenOptions } from "@cubisect/intake";
import { InputError, JobKind } from "@cubisect/model";
import { CommanderError, Command as Parser } from "commander";
import { split } from "shlex";

export type Command =
  { kind: "help" } | { kind: "cancel" } | { kind: "start"; options: Record<string, unknown> };

export function asksForHelp(text: string): boolean {
  return /^(help|--help|-h)\b/i.test(text);
}

/** Reads what follows `/cubisect`. */
export function parseCommand(text: string): Command {
  if (asksForHelp(text)) return { kind: "help" };
  if (/^cancel\b/i.test(text)) return { kind: "cancel" };
  const parser = newParser();
  try {
    parser.parse(wordsOf(text), { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw new InputError(error.message.replace(/^error: (.)/, (_, first) => first.toUpperCase()));
  }
  const [first = "bisect", second] = parser.args;
  const kind = JobKind.safeParse(first.toLowerCase()).data;
  if (!kind || second) {
    throw new InputError(
      `"${kind ? second : first}" is not an option. Put other words on a line of their own.`,
    );
  }
  return { kind: "start", options: { ...givenOptions(parser), kind } };
}

/** Every option, as a terminal's help lists them. */
export function optionList(): string {
  return newParser()
    .configureHelp({ helpWidth: 100 })
    .helpInformation()
    .replace(/^.*?Options:\n/s, "");
}

function newParser(): Parser {
  const silent = { writeOut() {}, writeErr() {} };
  return addJobOptions(
    new Parser().helpOption(false).allowExcessArguments().exitOverride().configureOutput(silent),
  );
}

/** Splits a command into words. It first undoes the dashes and curly quotes that phones type. */
function wordsOf(text: string): string[] {
  const typed = text
    .replace(/\s/g, " ")
    .replace(/(?<=^|[ =“"])[–—]/g, "--")
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'");
  try {
    return split(typed);
  } catch {
    throw new InputError("The command has an unclosed quote or a stray backslash.");
  }
}
