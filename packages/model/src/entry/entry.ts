import { InputError } from "../errors.ts";
import { lockfilesOf } from "../lockfiles.ts";
import { type JobOptions, runsProgram } from "../options.ts";
import { testKindOf } from "../project.ts";
import {
  baseName,
  type Files,
  isPtx,
  LANGUAGE_TITLES,
  type Language,
  languageOf,
  languageOfFile,
  listed,
} from "../reproducer.ts";
import { refuseOwnBuild } from "./build-files.ts";
import { chooseScripts, whichOf } from "./choice.ts";
import { compiledSourcesIn, isBuiltAs, mayStart, programsIn } from "./compiled.ts";
import { isNotebook, scriptOfNotebook } from "./notebook.ts";
import { isScriptLanguage, readScript, type Script, scriptsIn } from "./scripts.ts";
import { unusedNote } from "./unused.ts";

/** How a reproducer is started. */
export interface Entry {
  language: Language;
  /** The user's file that is run: a script, a notebook, or the source with the main function. */
  file: string;
  /** What the interpreter is given: a script, or several files of tests. Empty for a compiled program. */
  scripts: string[];
  /** Set where those are Python tests. */
  tests?: { runner: "pytest" | "unittest"; startedByScript: boolean };
  /** The text files as a trial gets them: with a notebook's script, and without other programs' sources. */
  files: Files;
  notes: string[];
}

export type EntryRequest = { files: Files; binaryFiles?: Files } & Partial<
  Pick<
    JobOptions,
    | "language"
    | "entry"
    | "flags"
    | "package"
    | "lockfiles"
    | "buildOnly"
    | "metric"
    | "setup"
    | "build"
    | "run"
    | "test"
  >
>;

/** Decides what a request runs, however it arrived. Throws an `InputError` that asks, where that is unclear. */
export function entryOf(request: EntryRequest): Entry {
  const own = projectEntry(request);
  if (own) return own;
  const { files, binaryFiles, package: packages = [] } = request;
  const names = [...Object.keys(files), ...Object.keys(binaryFiles ?? {})];
  const scripts = scriptsIn(files);
  const [first, ...others] = startingScripts(request, scripts);
  const entry = first ? scriptEntry(request, first, others) : compiledEntry(request, names);
  const { language, file } = entry;
  const started = first
    ? [file, ...others.map(({ name }) => name)]
    : [file, ...Object.keys(entry.files).filter((name) => !isPtx(file) && isBuiltAs(language, name))];
  const lockfiles = lockfilesOf(request.lockfiles).map(baseName);
  const unused = unusedNote(
    { language, names: started, packages },
    scripts,
    files,
    names.filter((name) => !lockfiles.includes(baseName(name))),
  );
  return { ...entry, notes: [...entry.notes, ...unused] };
}

/** The entry of a request that runs the project's own test, or only builds the project. */
function projectEntry({ build, run, test, files }: EntryRequest): Entry | undefined {
  const names = Object.keys(files);
  const file = test ?? run ?? (names.length === 0 ? build : undefined);
  if (file === undefined) return undefined;
  const notes =
    test && names.length > 0
      ? [`${listed(names)} was not used: --test runs one of the project's own tests.`]
      : [];
  if (!test || testKindOf(test) === "ctest") return { language: "shell", file, scripts: [], files, notes };
  const tests = { runner: "pytest", startedByScript: false } as const;
  return { language: "python", file, scripts: [test], tests, files: {}, notes };
}

function startingScripts({ files, language, entry }: EntryRequest, scripts: Script[]): Script[] {
  if (entry !== undefined && !Object.hasOwn(files, entry)) {
    throw new InputError(
      `--entry ${entry} is not one of the reproducer's text files: ${listed(Object.keys(files))}.`,
    );
  }
  if (language && !isScriptLanguage(language)) return [];
  const fitting = scripts.filter(
    (one) => (!language || one.language === language) && (!entry || one.name === entry),
  );
  if (fitting.length > 0)
    return chooseScripts(fitting, language || entry ? {} : compiledSourcesIn(files), files);
  if (!language) return [];

  const [only, another] = Object.entries(files).filter(([name]) => !entry || name === entry);
  if (!only || another) {
    throw new InputError(
      `None of the reproducer's files is a ${language} source. Check their extensions, or pass --entry.`,
    );
  }
  const [name, text] = only;
  const script = readScript(name, text, language, files);
  if (languageOfFile(name, text) || isNotebook(name) || script.runsNothing) {
    throw new InputError(
      `${name} does not look like ${language === "shell" ? "" : "a program in "}${LANGUAGE_TITLES[language]}. ` +
        "Leave out --language, or give the file that language's extension.",
    );
  }
  return [script];
}

function scriptEntry(request: EntryRequest, given: Script, others: Script[]): Entry {
  const { name: file, language } = given;
  const { script, files, notes } = isNotebook(file)
    ? fromNotebook(given, request.files)
    : { script: given, files: request.files, notes: [] };
  const entry: Entry = { language, file, files, notes, scripts: [script, ...others].map(({ name }) => name) };
  if (!runsProgram({ buildOnly: false, ...request })) {
    if (request.build)
      return { ...entry, notes: [...notes, `${file} was not run: only --build was judged.`] };
    if (request.buildOnly && request.setup) {
      return { ...entry, notes: [...notes, `${file} was not run: --build-only judged --setup alone.`] };
    }
    // Julia's build is the precompiling of the packages that it loads.
    if (language === "julia" && /\b(using|import) /.test(Object.values(files).join("\n"))) return entry;
    throw new InputError(
      `${file} is a script, so there is no build for ${request.buildOnly ? "--build-only" : `--metric ${request.metric}`} to judge. ` +
        "Leave that out, or choose a source to compile with --entry.",
    );
  }

  const module = language === "python" && /(?:^|\s)-m\s*(\S+)/.exec(request.flags?.join(" ") ?? "")?.[1];
  if (module === "pytest") return { ...entry, tests: { runner: module, startedByScript: false } };
  if (module) return entry;
  if (script.runsNothing && !request.entry) {
    throw new InputError(
      `${file} runs nothing, so it would pass whatever is wrong. Add a call to what it defines. ` +
        `If loading it is the whole test, pass --entry ${file}.`,
    );
  }
  if (!script.tests) return entry;
  const { startedBy } = script.tests;
  if (startedBy === "unclear") {
    if (request.entry)
      return {
        ...entry,
        notes: [...notes, `${file} was run as a script, which does not call all its tests.`],
      };
    throw new InputError(
      `${file} is a script, and also has tests that it does not call. ` +
        `Pass --flags='-m pytest' to run the tests, or --entry ${file} to run the script.`,
    );
  }
  const runner = others.some(({ tests }) => tests?.runner === "pytest") ? "pytest" : script.tests.runner;
  return { ...entry, tests: { runner, startedByScript: startedBy === "script" && others.length === 0 } };
}

function fromNotebook({ name, code: json }: Script, given: Files) {
  const { code, notes } = scriptOfNotebook(name, json);
  const scriptName = name.replace(/\.ipynb$/i, "_ipynb.py");
  const files = { ...given, [scriptName]: code };
  return { script: readScript(scriptName, code, "python", files), files, notes };
}

function compiledEntry(request: EntryRequest, names: string[]): Entry {
  const { entry, language: asked } = request;
  const all = compiledSourcesIn(request.files);
  const programs = programsIn(all).filter((name) => !asked || isBuiltAs(asked, name) || name === entry);
  const starts = Object.entries(all).flatMap(([name, text]) => (mayStart(text) ? [name] : []));
  const assembly = Object.keys(request.files).filter(isPtx);
  const [file] = [entry ?? [], programs, starts, Object.keys(all), assembly, names].flat();
  if (!file) throw new InputError("The reproducer has no files.");
  if (!entry) refuseOwnBuild(file, names, request.files);
  if (!entry && programs.length > 1) throw whichOf(programs);
  if (isPtx(file)) {
    if (!entry && assembly.length > 1) throw whichOf(assembly);
    return { language: "cuda", file, scripts: [], files: request.files, notes: [] };
  }

  const without = (files: Files, isLeft: (name: string) => boolean) =>
    Object.fromEntries(Object.entries(files).filter(([name]) => !isLeft(name)));
  const isRival = (name: string) => name !== file && programs.includes(name);
  const files = programs.some(isRival) ? without(request.files, isRival) : request.files;
  if (asked) return { language: asked, file, scripts: [], files, notes: [] };
  // Fortran is never linked with C++, so the file that starts the program decides between them.
  const isFortran = (name: string) => languageOfFile(name) === "fortran";
  const linked = without(all, (name) => isRival(name) || isFortran(name) !== isFortran(file));
  const language = languageOf(
    file in all ? linked : without(files, (name) => Boolean(entry) && name !== entry),
  );
  return { language, file, scripts: [], files, notes: [] };
}
