import {
  baseName,
  type Entry,
  entryOf,
  InputError,
  isLibraryHeader,
  isNamedIn,
  type Reproducer,
} from "@cubisect/model";
import type { Draft } from "./draft.ts";
import { inFormWords } from "./form-words.ts";

const QUOTED_INCLUDE = /(?<=^[ \t]*#[ \t]*include[ \t]*")[^"\n]+/gm;

/** What would be run, or the question that decides it. */
export function entryOrQuestion({ files, binaryFiles, entry, language, flags }: Draft): Entry | string {
  try {
    return entryOf({ files, binaryFiles, entry: entry || undefined, language, flags });
  } catch (error) {
    if (error instanceof InputError) return inFormWords(error.message);
    throw error;
  }
}

/** The files that the code asks for, and that neither it nor a repository or a folder of headers can have. */
export function lackedFiles({ files, repo, flags = [] }: Draft, { lacks = [] }: Reproducer): string[] {
  if (repo?.trim() || /(^|\s)(-I|-isystem|--include-path)/.test(flags.join(" "))) return [];
  const code = Object.values(files).join("\n");
  const held = Object.keys(files).map(baseName);
  const included = code.match(QUOTED_INCLUDE)?.filter((path) => !isLibraryHeader(path)) ?? [];
  const wanted = new Set([...lacks.filter((path) => isNamedIn(code, path)), ...included]);
  return [...wanted].filter((path) => !held.includes(baseName(path)));
}

/** A bisection can walk back from one version, but not from a pin that was only read off the reporter's machine. */
export function questionOfVersions(draft: Draft, typed: Partial<Draft>): string | undefined {
  if ((draft.kind ?? "bisect") !== "bisect") return undefined;
  if (draft.commits && !draft.repo?.trim())
    return "Which repository are the commits in? Fill in “Repository”.";
  const versionsIn = (some: Partial<Draft>) =>
    [some.toolkit, some.package, some.commits, some.image, some.lockfiles].flat().join(" ").trim();
  if (/\.\.|,/.test(versionsIn(draft)) || versionsIn(typed)) return undefined;
  return "Which versions should be searched? Give a range of CUDA toolkits, of a package's releases, or of commits.";
}
