import { type Files, isNamedIn, type Language, languageOfFile } from "../reproducer.ts";
import { isScriptLanguage } from "./scripts.ts";

/** The sources of the languages that are compiled. */
export function compiledSourcesIn(files: Files): Files {
  return Object.fromEntries(
    Object.entries(files).filter(([name, text]) => {
      const language = languageOfFile(name, text);
      return language && !isScriptLanguage(language);
    }),
  );
}

/** Whether a build in this language compiles that source. nvcc builds C++ too. */
export function isBuiltAs(language: Language, source: string): boolean {
  const own = languageOfFile(source);
  return own === language || (language === "cuda" && own === "cpp");
}

function withoutComments(text: string): string {
  return text.replace(/\/\/.*|\/\*[\s\S]*?(\*\/|$)/g, "");
}

const MAIN = /\b(int|void|auto)\s+main\s*\(|^[ \t]*program[ \t]+\w+[ \t\r]*(!.*)?$/im;

/** The sources that are each a program of their own, and so cannot be linked together. */
export function programsIn(sources: Files): string[] {
  const includes =
    Object.values(sources)
      .join("\n")
      .match(/#[ \t]*include[ \t]*"[^"\n]+/g)
      ?.join("\n") ?? "";
  return Object.entries(sources).flatMap(([name, text]) => {
    const code = withoutComments(text);
    const at = code.search(MAIN);
    if (at < 0 || isNamedIn(includes, name)) return [];
    const count = (directive: RegExp) => code.slice(0, at).match(directive)?.length ?? 0;
    const isConditional = count(/^[ \t]*#[ \t]*if/gm) > count(/^[ \t]*#[ \t]*endif/gm);
    return isConditional ? [] : [name];
  });
}

/** A main function may also be conditional, or come from a test framework. */
export function mayStart(text: string): boolean {
  const code = withoutComments(text);
  return MAIN.test(code) || /\b[A-Z_]+_MAIN\b|^(TEST(_F|_P|_CASE)?|BENCHMARK)\(/m.test(code);
}
