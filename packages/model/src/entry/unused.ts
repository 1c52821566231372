import { baseName, type Files, isNamedIn, type Language, languageOfFile, listed } from "../reproducer.ts";
import { buildFilesCalledBy, isBuildFile } from "./build-files.ts";
import { isNotebook } from "./notebook.ts";
import { runsTestsOf, type Script, uses } from "./scripts.ts";

const STEERS =
  /^(environment.*\.ya?ml|conda.*\.(ya?ml|lock)|(.*\.)?(docker|container)file(\..*)?|(docker-)?compose\.ya?ml|.*requirements.*\.(txt|in)|constraints\.txt|pyproject\.toml|setup\.cfg|tox\.ini|pipfile|.*\.lock|pixi\.toml|(julia)?(project|manifest.*|localpreferences)\.toml|spack\.yaml|conanfile\.txt|vcpkg\.json|build(\.bazel|\.ninja)?|sconstruct|configure(\.ac)?|makefile\..*|justfile|compile_(commands\.json|flags\.txt)|cargo\.toml|.*\.(mk|vcxproj))$/i;
const FOREIGN_SOURCE = /\.(rs|go|hip|cl|java|zig|swift|r|m|pl|rb|js|ts|ptx|s|asm|pyx|bat|ps1)$/i;
/** What the lab reads from the top of a reproducer, for a language or for `--package`. */
const READ_FOR: [language: Language, ecosystem: string, file: RegExp][] = [
  ["python", "pypi:", /^(requirements\.txt|pyproject\.toml|environment\.ya?ml)$/i],
  ["julia", "julia:", /^((julia)?project|localpreferences)\.toml$/i],
];

export interface Started {
  language: Language;
  /** The files that are run or compiled. */
  names: string[];
  packages: string[];
}

/** A note on the programs and build files that nothing reaches from those that are started. */
export function unusedNote(started: Started, scripts: Script[], files: Files, names: string[]): string[] {
  const { language, packages } = started;
  const notable = names.filter(
    (name) =>
      (languageOfFile(name, files[name]) && baseName(name) !== "__init__.py") ||
      isNotebook(name) ||
      isBuildFile(name) ||
      STEERS.test(baseName(name)) ||
      FOREIGN_SOURCE.test(name),
  );
  const read = READ_FOR.filter(([own, id]) => own === language || packages.some((one) => one.startsWith(id)));
  const reached = new Set([
    ...started.names,
    ...Object.keys(files).filter((name) => read.some(([, , file]) => file.test(name))),
  ]);
  const byName = new Map(scripts.map((script) => [script.name, script]));
  for (const from of reached) {
    const script = byName.get(from);
    const open = notable.filter((name) => !reached.has(name));
    const found = script ? usedByScript(script, open, byName, files) : usedByOther(files[from], open);
    for (const name of found) reached.add(name);
  }
  const unused = notable.filter((name) => !reached.has(name));
  if (unused.length === 0) return [];
  return [
    `${started.names[0]} was tested. cubisect did not use ${listed(unused, 10)}, and saw nothing that does.`,
  ];
}

function usedByScript(script: Script, names: string[], scripts: Map<string, Script>, files: Files): string[] {
  const used = names.filter((name) => {
    const other = scripts.get(name);
    return (
      uses(script, name) ||
      (other && runsTestsOf(script, other)) ||
      (script.tests && baseName(name) === "conftest.py")
    );
  });
  return [...used, ...buildFilesCalledBy(script.code, files)];
}

/** A source names files in its strings, and a list of requirements after `-r`. */
function usedByOther(text: string | undefined, names: string[]): string[] {
  const mentions = text?.match(/"[^"\n]*"|^-[rc] .*/gm)?.join();
  return mentions ? names.filter((name) => isNamedIn(mentions, name)) : [];
}
