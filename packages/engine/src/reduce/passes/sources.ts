import { type Language, languageOfFile } from "@cubisect/model";
import { parserFor, type SyntaxNode } from "@cubisect/syntax";
import type { Text } from "../text.ts";
import { cpp } from "./grammars/cpp.ts";
import type { Grammar } from "./grammars/grammar.ts";
import { julia } from "./grammars/julia.ts";
import { python } from "./grammars/python.ts";
import { shell } from "./grammars/shell.ts";
import type { Source } from "./pass.ts";

const GRAMMARS: Partial<Record<Language, Grammar>> = { cuda: cpp, cpp, julia, python, shell };
const HEADER = /\.(h|hh|hpp|hxx|cuh|inl|inc)$/i;

/** A file beyond these limits loses lines until it is within them. */
const MAX_PARSED = 3 * 2 ** 20;
const MAX_DEPTH = 300;

/** A file that an edit left alone is not parsed again. */
const known = new WeakMap<Text, Source>();

/** `given` is the file's language, where its name need not tell. */
export async function sourceOf(file: string, text: Text, given?: Language): Promise<Source> {
  const source = known.get(text) ?? { ...text, file, syntax: await syntaxOf(file, text.text, given) };
  known.set(text, source);
  return source;
}

async function syntaxOf(file: string, text: string, given?: Language): Promise<Source["syntax"]> {
  const language = languageOfFile(file, text) ?? (HEADER.test(file) ? "cpp" : given);
  const grammar = language && GRAMMARS[language];
  const parse = language && (await parserFor(language));
  const root = text.length <= MAX_PARSED && grammar && parse?.(shownTo(grammar, text));
  return root && !isTooDeep(root) ? { root, grammar } : undefined;
}

function shownTo({ hidden }: Grammar, text: string): string {
  return hidden ? text.replace(hidden, ({ length }) => " ".repeat(length)) : text;
}

function isTooDeep(root: SyntaxNode): boolean {
  let level = [root];
  for (let depth = 0; depth < MAX_DEPTH; depth++) level = level.flatMap(({ children }) => children);
  return level.length > 0;
}
