import type { Language } from "@cubisect/model";
import { matches } from "./lines.ts";
import { type Part, partOf } from "./programs.ts";
import { snippetOf } from "./snippets.ts";

type Repair = (entry: Part) => { text: string; note: string } | undefined;

const IMPLIED_IMPORTS: [Language, RegExp, string][] = [
  ["julia", /\bCUDA\.\w|@cuda\b|\bCu[A-Z]\w+|\bcu\(/, "using CUDA"],
  ["python", /\bcp\./, "import cupy as cp"],
  ["python", /\bcupy\./, "import cupy"],
  ["python", /\bnp\./, "import numpy as np"],
  ["python", /\btorch\./, "import torch"],
];

/** A report to a package's own tracker takes the import of that package for granted. */
const addImports: Repair = ({ language, imports, includes, bare, text }) => {
  if (imports.length + includes.length > 0) return undefined;
  const code = bare.join("\n");
  const added = IMPLIED_IMPORTS.filter(([own, sign]) => own === language && sign.test(code)).map(
    ([, , line]) => line,
  );
  if (added.length === 0) return undefined;
  return {
    text: [...added, text].join("\n"),
    note: `The post's code has no imports, so "${added.join("; ")}" was put before it.`,
  };
};

const INSTALLS = /^((using|import) Pkg; *)?Pkg\.(add|activate|develop|instantiate|pin|update)\([^\n]*\);?$/;

/** A script that installs its own packages would not be testing the candidate. */
const dropInstalls: Repair = ({ language, bare, text }) => {
  if (language !== "julia" || !bare.some((line) => INSTALLS.test(line))) return undefined;
  const kept = text.split("\n").filter((_, at) => !matches(INSTALLS, bare[at]));
  return {
    text: kept.join("\n"),
    note: "The post's calls to Pkg were left out. Pin versions with --package.",
  };
};

/** Repairs a script so that it runs as its writer meant, with a note for each repair. */
export function repaired(written: Part): { entry: Part; notes: string[] } {
  let entry = written;
  const notes: string[] = [];
  for (const repair of [addImports, dropInstalls]) {
    const change = repair(entry);
    if (!change) continue;
    entry = partOf({ ...entry, ...snippetOf(entry.language, change.text, entry.at) });
    notes.push(change.note);
  }
  return { entry, notes };
}
