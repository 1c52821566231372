import { languageOfFile } from "@cubisect/model";
import type { Edit } from "../draft.ts";
import type { Cut } from "../text.ts";
import { type PassInput, placeId, type Source, sharedRisk } from "./pass.ts";

const NEEDED = 3;
/** A statement, with the lines that continue it. */
const STATEMENT = /^(?:.*&[ \t]*\r?\n)*.*\S.*(?:\s*\n|$)/gm;
const ENDS = /^end ?(?:do|if|select|block|associate|interface|type|module|subroutine|function|program|$)/;
const STARTS_CONSTRUCT =
  /^(?:\w+ ?: ?)?(?:do(?! \d| ?=)\b|if\b.*\bthen$|select ?(?:case|type)\b|block$|associate\b)/s;
const STARTS_UNIT =
  /^(?:(?:abstract )?interface\b|type\b(?! ?\(| is\b)|module (?!procedure)|program |[^'"]*\b(?:subroutine|function) \w)/;

/** Deletes what cannot go line by line: all from a `do` or a `subroutine` to its `end`, or just those two lines. */
export function fortranBlocks({ sources }: PassInput): Edit[] {
  const found = sources
    .filter(({ file, text }) => languageOfFile(file, text) === "fortran")
    .flatMap((source) => [...deletionsIn(source)].map((cuts) => ({ source, cuts })));
  const risk = sharedRisk(NEEDED, found.length);
  return found.reverse().map(({ source, cuts }) => {
    const rivalry = placeId(source, cuts[0].start);
    return {
      id: `${rivalry} ${cuts.length}`,
      change: { file: source.file, cuts },
      risk,
      rivalry,
      brings: [],
    };
  });
}

function* deletionsIn({ text }: Source): Generator<[Cut, ...Cut[]]> {
  const open: { cut: Cut; code: string }[] = [];
  for (const { index, 0: statement } of text.matchAll(STATEMENT)) {
    const cut = { start: index, end: index + statement.length };
    const code = statement
      .replace(/!.*/g, "")
      .replace(/[\s&]+/g, " ")
      .trim()
      .toLowerCase();
    if (ENDS.test(code)) {
      const start = open.pop();
      if (start && STARTS_CONSTRUCT.test(start.code)) yield [start.cut, cut];
      if (start && !start.code.startsWith("program ")) yield [{ start: start.cut.start, end: cut.end }];
    } else if (STARTS_CONSTRUCT.test(code) || STARTS_UNIT.test(code)) open.push({ cut, code });
    else if (statement.trim().includes("\n")) yield [cut];
  }
}
