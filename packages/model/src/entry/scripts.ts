import { baseName, type Files, isNamedIn, type Language, languageOfFile, stemOf } from "../reproducer.ts";
import { buildFilesCalledBy } from "./build-files.ts";
import { isNotebook } from "./notebook.ts";
import { juliaOutline, pythonOutline, runsNothing } from "./outline.ts";
import { type PythonTests, pythonTestsOf, TEST_FILE } from "./python-tests.ts";
import { juliaStatements, MAX_SPLIT_CHARACTERS, pythonStatements } from "./statements.ts";

export type ScriptLanguage = "shell" | "julia" | "python";

/** What can be told of a script without running it. */
export interface Script {
  name: string;
  language: ScriptLanguage;
  /** Its text without comments, followed by that of the build files that it has a tool read. */
  code: string;
  /** The words of that text, and those in its imports. They spare a search of it for each other file. */
  words: Set<string>;
  imports: Set<string>;
  runsNothing: boolean;
  tests?: PythonTests;
}

export function isScriptLanguage(language: Language | undefined): language is ScriptLanguage {
  return language === "shell" || language === "julia" || language === "python";
}

export function scriptsIn(files: Files): Script[] {
  return Object.entries(files).flatMap(([name, text]): Script[] => {
    if (isNotebook(name)) return [{ name, language: "python", ...indexed(text), runsNothing: false }];
    const language = languageOfFile(name, text);
    return isScriptLanguage(language) ? [readScript(name, text, language, files)] : [];
  });
}

export function readScript(name: string, text: string, language: ScriptLanguage, files: Files): Script {
  if (text.length > MAX_SPLIT_CHARACTERS) {
    const tests = TEST_FILE.test(name) ? ({ runner: "pytest", startedBy: "cubisect" } as const) : undefined;
    return { name, language, ...indexed(text), tests, runsNothing: false };
  }
  const own = withoutComments(text, language);
  const code = [own, ...buildFilesCalledBy(own, files).map((file) => files[file])].join("\n");
  const script = { name, language, ...indexed(code) };
  if (language === "shell") return { ...script, runsNothing: own.trim() === "" };
  if (language === "julia") return { ...script, runsNothing: runsNothing(juliaOutline(text)) };
  const outline = pythonOutline(text);
  const tests = pythonTestsOf(name, outline);
  return { ...script, tests, runsNothing: !tests && runsNothing(outline) };
}

function indexed(code: string): Pick<Script, "code" | "words" | "imports"> {
  const imports = code.match(/(?:\b(?:import|from)|\s-m) [\w., ()]+/g) ?? [];
  const words = new Set([...(code.match(/\w+/g) ?? []), ...(code.match(/\*\.\w+/g) ?? [])]);
  return { code, words, imports: new Set(imports.join().match(/\w+/g)) };
}

function withoutComments(text: string, language: ScriptLanguage): string {
  const kept =
    language === "shell"
      ? [text.replace(/\becho +("[^"$`\n]*"|'[^'\n]*')/g, "echo")]
      : (language === "julia" ? juliaStatements : pythonStatements)(text)
          .filter(({ bare }) => !/^r?("")?$/.test(bare))
          .map((statement) => statement.text);
  return kept.join("").replace(/(^|\s)#(?!include).*/g, "$1");
}

/** Whether a script names a file, imports it, or takes it in with others of its kind. */
export function uses({ name, code, words, imports }: Script, file: string): boolean {
  if (name === file) return false;
  const base = baseName(file);
  const mayBeNamed = base.split(/\W+/).every((word) => word === "" || words.has(word));
  if ((mayBeNamed && isNamedIn(code, file)) || words.has(base.replace(/.*\./, "*."))) return true;
  return /\.py$/i.test(file) && imports.has(stemOf(file.replace(/\/__(init|main)__\.py$/, "")));
}

/** Whether a shell script starts the tests in another file. */
export function runsTestsOf(script: Script, other: Script): boolean {
  return (
    script.language === "shell" &&
    Boolean(other.tests) &&
    (script.words.has("pytest") || script.words.has("unittest"))
  );
}

const COMPILES =
  /(?<![\w.-])(nvcc|nvc\+\+|[gc]\+\+|gcc|cc|clang(\+\+)?|(g|nv)fortran|mpi(cc|cxx|f90)|c?make|ninja|meson|CXX|CC|FC|NVCC)(?![a-z-]{2}|\w)/;

const STARTS_PROCESS = /\bsubprocess\b|\b(system|popen|run)\(/;
const LOADS_FILE = /(open|read|load|Path|join)\w*\(/;

/**
 * Whether a script builds or loads one of these sources. Of those that have a main function, which are programs
 * without it, a mere mention is not enough.
 */
export function drives(script: Script, sources: string[], mains: string[], files: Files): boolean {
  const { language, code } = script;
  const named = sources.filter((source) => uses(script, source));
  if (language === "shell" || STARTS_PROCESS.test(code)) {
    const builds = sources.length > 0 && buildFilesCalledBy(code, files).length > 0;
    if (builds || (named.length > 0 && COMPILES.test(code))) return true;
  }
  if (language === "shell") return false;
  if (!named.some((source) => mains.includes(source))) return named.length > 0;
  const loads = code
    .split("\n")
    .filter((line) => LOADS_FILE.test(line))
    .join("\n");
  return !isAccessory(script) && named.some((source) => isNamedIn(loads, source));
}

const ACCESSORY =
  /^(plot|graph|chart|draw|visuali[sz]e|analy[sz]|helper|util|clean|format|lint|install|setup|env|conftest$|__init__$)/i;

/** Whether its name says that it serves a program, and is none itself. */
export function isAccessory({ name, tests }: Script): boolean {
  return !tests && ACCESSORY.test(stemOf(name));
}

/** Whether it seems to build a program and never run it. */
export function onlyBuilds(script: Script): boolean {
  const mayRun = /\.\/|\b(c?test|run)\b|(^|&&|;)[ \t"]*[/$]/m.test(script.code);
  const isNamedSo = /^(build|compile|make|configure)/i.test(stemOf(script.name));
  return !mayRun && (isNamedSo || (script.language === "shell" && isAccessory(script)));
}

export function hasEntryName({ name }: Script): boolean {
  return /^(main|__main__|run|repro|reproducer|mwe|bisect|test)$/i.test(stemOf(name));
}
