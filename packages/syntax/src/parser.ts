import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { type Language, required } from "@cubisect/model";
import { Language as Grammar, Parser } from "web-tree-sitter";
import { copyTree, type SyntaxNode } from "./tree.ts";

/** Always gives a tree. What does not parse is in nodes that have `isError`. */
export type Parse = (text: string) => SyntaxNode;

/** CUDA's grammar extends that of C++. */
const GRAMMARS: Partial<Record<Language, string>> = {
  cuda: "cuda",
  cpp: "cuda",
  julia: "julia",
  python: "python",
  shell: "bash",
};

const wasmFile = (name: string) => fileURLToPath(new URL(`../grammars/${name}.wasm`, import.meta.url));

let runtime: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parse>>();

/** Loads a language's grammar on first use. Gives undefined for a language that has none. */
export async function parserFor(language: Language): Promise<Parse | undefined> {
  const name = GRAMMARS[language];
  if (!name) return undefined;
  if (!parsers.has(name)) parsers.set(name, load(name));
  return parsers.get(name);
}

async function load(name: string): Promise<Parse> {
  // V8 would spend seconds on optimising the Julia grammar, and a process waits for that before it exits.
  setFlagsFromString("--liftoff-only");
  runtime ??= Parser.init({ locateFile: () => wasmFile("runtime") });
  await runtime;
  const parser = new Parser().setLanguage(await Grammar.load(wasmFile(name)));
  return (text) => {
    const tree = required(parser.parse(text), "The syntax tree");
    const cursor = tree.walk();
    try {
      return copyTree(cursor);
    } finally {
      cursor.delete();
      tree.delete();
    }
  };
}
