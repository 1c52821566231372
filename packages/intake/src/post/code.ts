import { COLUMNS, matches } from "./lines.ts";
import { type Section, statementAt } from "./statements.ts";

const LANGUAGE_LABEL = /^(c|cc|cpp|cxx|cu|cuda|hpp|ju?l\w*|i?py\w*|fortran|f9\d|cuf)\b/i;
const CAPTION = /^[\p{L}\d\s,.'()-]*\p{L}[\d.]*[:.]$|^\p{Lu}\p{L}*( [\p{L}\d.,']+){2,}$/u;

/**
 * Where the code that starts on this line ends, which is `start` if none does. It is the longest run of statements
 * that parse. Within a fence, a line that does not parse may stand between two that do.
 */
export function endOfCode(section: Section, start: number): number {
  const { lines, kinds, fence, grammars } = section;
  const isFenced = fence !== undefined;
  const isLabelled = matches(LANGUAGE_LABEL, fence) && kinds.indexOf("text") === start;
  if (isLabelled && /^(f|cuf)/i.test(fence ?? "")) return endOfText(section, start);
  let end = start;

  for (let at = start, line = lines[at]; line !== undefined; line = lines[at]) {
    if (kinds[at] === "blank") {
      // A heading in Markdown is a comment in a script.
      if (end === start && !isFenced) break;
      at++;
      continue;
    }
    if (kinds[at] !== "text") break;
    if (grammars.isSpent) return isLabelled || (isFenced && end > start) ? endOfText(section, at) : end;
    const { kind, end: next } = statementAt(section, at);
    if (kind === "code") end = next;
    else if (kind === "comment") {
      if (!isFenced && /^#{2,4} [^#]*$/.test(line)) break;
      if (end > start && isFenced) end = next;
    } else if (
      kind === "value" &&
      end > start &&
      usesNameOf(line, lines.slice(Math.max(start, at - 200), at))
    )
      end = next;
    else if (
      !isFenced ||
      (end === start && !isLabelled && kind === "text") ||
      CAPTION.test(line.slice(0, COLUMNS).trim())
    )
      break;
    // What was left out, or cut off, is part of the code.
    else if (/^\s*(\.{3}|[})\]];?$|end$)|[;{]$/.test(line) && (end > start || isLabelled)) end = next;
    at = next;
  }
  return end;
}

function endOfText({ kinds }: Section, start: number): number {
  let end = start;
  while (kinds[end] === "text" || kinds[end] === "blank") end++;
  return end;
}

/** A value that is made of the code's own variables is its last line, and any other is what it printed. */
function usesNameOf(line: string, code: string[]): boolean {
  const name = /^[\s(]*([\p{L}_][\p{L}\w]*)(?![\p{L}\w]|\s*:)/u.exec(line.slice(0, COLUMNS))?.[1];
  return name !== undefined && code.some((one) => one.trimStart().startsWith(`${name} =`));
}
