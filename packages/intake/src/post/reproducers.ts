import { posix } from "node:path";
import { type Language, languageOfFile, type Reproducer } from "@cubisect/model";
import { type Block, linesOf } from "./blocks.ts";
import { flagsFor, type Invocation, invocationsIn } from "./flags.ts";
import { COLUMNS, matches } from "./lines.ts";
import type { Clause } from "./polarity.ts";
import { MAX_SNIPPETS, type Program } from "./programs.ts";
import { repaired } from "./repair.ts";
import { errorIn, type QuotedError } from "./symptom.ts";

/** A program, with all that the post says of how to run it and what it does. */
export interface Runnable {
  program: Program;
  reproducer: Reproducer;
  arch?: string;
  error?: QuotedError;
  notes: string[];
}

const EXTENSION: Record<Language, string> = {
  cuda: "cu",
  cpp: "cpp",
  fortran: "f90",
  julia: "jl",
  python: "py",
  shell: "sh",
};
const CUDA = /__(global|device|host)__|<<<|\bcuda[A-Z_.]|include *[<"](thrust\/|cub\/|cuda)/;

export function runnablesOf(
  programs: Program[],
  blocks: Block[],
  sentences: Clause[][],
  threadError?: QuotedError,
): Runnable[] {
  const commands = commandsOf(blocks);
  return programs.map((written) => {
    const { at, name } = written.entry;
    const next = programs.map(({ entry }) => entry.at).filter((other) => other > at);
    const below = blocks.slice(at, Math.min(...next));
    const error = (programs.length > 1 ? errorIn(linesOf(below, "output")) : undefined) ?? threadError;
    // A command that names another program of the thread does not apply to this one.
    const taken = programs.flatMap(({ entry }) =>
      entry.name && entry.name !== name ? posix.basename(entry.name) : [],
    );
    const own = commands.filter(({ sources }) => !sources.some((source) => taken.includes(source)));
    const { entry, notes } = repaired(written.entry);
    const program = { ...written, entry };

    const language = languageOf(program, commands);
    const fitting = own.filter((command) => command.language === language);
    const command =
      fitting.find(({ sources }) => name && sources.includes(posix.basename(name))) ?? fitting[0];
    const { flags, arch } = flagsFor(language, command, sentences);
    const reproducer = {
      language,
      files: filesOf(program, language, command),
      flags,
      ...(program.lacks.length > 0 && { lacks: program.lacks }),
      ...(error && { reportedError: error.text }),
    };
    const extras = command?.extras.slice(0, 10).join(" ");
    if (extras) notes.push(`The post's command also has ${extras}, which is not passed on.`);
    return { program, reproducer, arch, error, notes };
  });
}

/** Where a post shows a command that works and one that fails, the one that an error follows comes first. */
function commandsOf(blocks: Block[]): Invocation[] {
  const lines = blocks.flatMap((block) => block.lines.map((line) => line.slice(0, 2000)));
  const commands = invocationsIn(lines).slice(0, MAX_SNIPPETS);
  const failed = commands.filter(({ at }, index) => {
    const below = lines.slice(at + 1, Math.min(at + 12, commands[index + 1]?.at ?? Infinity));
    return errorIn(below.map((line) => line.slice(0, COLUMNS)));
  });
  return [...failed, ...commands];
}

function languageOf({ entry, others }: Program, commands: Invocation[]): Language {
  const usesCuda =
    [entry, ...others].some(({ text }) => CUDA.test(text)) ||
    matches(/\.cu$/i, entry.name) ||
    commands.some(({ language }) => language === "cuda");
  return entry.language === "cpp" && usesCuda ? "cuda" : entry.language;
}

/** An entry with no name of its own gets the one that the command has for it. */
function filesOf(
  { entry, others }: Program,
  language: Language,
  command?: Invocation,
): Record<string, string> {
  const [spare, another] = (command?.sources ?? []).filter(
    (name) => languageOfFile(name) === language && !others.some((other) => other.name === name),
  );
  const extension =
    language === "fortran" && /attributes\(|cudafor/i.test(entry.text) ? "cuf" : EXTENSION[language];
  const name = posix.basename(entry.name ?? (spare && !another ? spare : `repro.${extension}`));
  return Object.fromEntries([{ ...entry, name }, ...others].map((file) => [file.name, file.text]));
}
