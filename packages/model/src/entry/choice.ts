import { InputError } from "../errors.ts";
import { baseName, type Files, isNamedIn, listed } from "../reproducer.ts";
import { mayStart, programsIn } from "./compiled.ts";
import { drives, hasEntryName, isAccessory, onlyBuilds, runsTestsOf, type Script, uses } from "./scripts.ts";

export function whichOf(names: string[]): InputError {
  return new InputError(
    `Any of ${listed(names)} could be the program to run. Choose with --entry, as in --entry ${names[0]}.`,
  );
}

/**
 * The script that the author would start, or several files of tests. None means that the compiled sources are
 * the program. Throws a question where two are plausible.
 */
export function chooseScripts(scripts: Script[], sources: Files, files: Files): Script[] {
  const sourceNames = Object.keys(sources);
  const mains = Object.entries(sources).flatMap(([name, text]) => (mayStart(text) ? [name] : []));
  const builders = scripts.filter(
    (script) => baseName(script.name) !== "setup.py" && drives(script, sourceNames, mains, files),
  );
  const drivers = builders.filter((script) => !onlyBuilds(script));
  const serves = (script: Script) => isAccessory(script) && !builders.includes(script);
  const isLive = (script: Script) => !script.runsNothing || hasEntryName(script);
  const calls = (user: Script, other: Script) =>
    user !== other && (uses(user, other.name) || runsTestsOf(user, other));
  // A plot that imports the program does not make that program a mere library.
  const strays = new Set(scripts.filter((one) => serves(one) && !scripts.some((user) => calls(user, one))));
  const roots = scripts.filter(
    (script) => !scripts.some((user) => !(strays.has(user) && isLive(script)) && calls(user, script)),
  );
  const candidates = roots.filter(
    (root) =>
      isLive(root) &&
      (!serves(root) || roots.some((other) => isLive(other) && !serves(other) && calls(root, other))),
  );

  if (mains.length > 0 && drivers.length === 0) {
    const strings =
      Object.values(sources)
        .join("\n")
        .match(/"[^"\n]*"/g)
        ?.join() ?? "";
    const rivals = (roots.length > 0 ? candidates : scripts).filter(({ name }) => !isNamedIn(strings, name));
    const programs = programsIn(sources);
    if (rivals.length === 0) return [];
    throw whichOf([...(programs.length > 0 ? programs : mains), ...rivals.map(({ name }) => name)]);
  }
  if (sourceNames.length > 0 && roots.length > 0 && roots.every(serves)) return [];

  const tiers = [candidates, roots.filter((root) => !serves(root)), roots, scripts];
  const choices = tiers.find((tier) => tier.length > 0) ?? [];
  const suites = choices.filter(({ tests }) => tests);
  if (choices.length <= 1 || (suites.length === choices.length && !suites.some(hasOwnStart))) return choices;
  const named = choices.filter(hasEntryName);
  const isOutranked = (other: Script) => named.includes(other) || !(other.tests || drivers.includes(other));
  if (named.length === 1 && choices.every(isOutranked)) return named;
  throw whichOf(choices.map(({ name }) => name));
}

function hasOwnStart({ tests }: Script): boolean {
  return tests?.startedBy === "unclear";
}
