import { descendants } from "@cubisect/syntax";
import type { Edit } from "../draft.ts";
import { type PassInput, placeId, type Source, sharedRisk } from "./pass.ts";

const NEEDED = { lines: 3, files: 1, flags: 1 };

/** Deletes lines: any of a file that has no grammar, and of other files those that did not parse. */
export function lines({ sources }: PassInput): Edit[] {
  const found = sources.flatMap((source) => {
    const stretches = unparsedIn(source);
    return [...source.text.matchAll(/^.*\S.*(?:\s*\n|$)/gm)]
      .map(({ index, 0: line }) => ({ source, start: index, end: index + line.length }))
      .filter(({ start, end }) => stretches.some((stretch) => stretch.start < end && stretch.end > start));
  });
  const risk = sharedRisk(NEEDED.lines, found.length);
  return found.reverse().map(({ source, ...cut }) => {
    return { id: placeId(source, cut.start), change: { file: source.file, cuts: [cut] }, risk, brings: [] };
  });
}

function unparsedIn({ text, syntax }: Source): { start: number; end: number }[] {
  if (!syntax) return [{ start: 0, end: text.length }];
  return [...descendants(syntax.root)].filter(
    ({ isError, start, end }) => isError && text.slice(start, end).includes("\n"),
  );
}

export function files({ draft, fixed }: PassInput): Edit[] {
  const names = [...draft.files.keys(), ...draft.binaryFiles.keys()].filter((name) => !fixed.has(name));
  const risk = sharedRisk(NEEDED.files, names.length);
  return names.map((file) => ({ id: file, change: { file }, risk, brings: [] }));
}

export function flags({ draft }: PassInput): Edit[] {
  const risk = sharedRisk(NEEDED.flags, draft.flags.length);
  return draft.flags.map((flag) => ({ id: flag.join(" "), change: { flag }, risk, brings: [] }));
}
