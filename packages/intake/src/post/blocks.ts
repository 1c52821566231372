import type { Language } from "@cubisect/model";
import MarkdownIt from "markdown-it";
import { COLUMNS, kindOf, type LineKind, matches } from "./lines.ts";
import { isHousekeeping, readStatement } from "./repl.ts";
import { Scanner } from "./scanner.ts";
import { asTyped, dedent, plainText } from "./typography.ts";

export interface Block {
  /** `output` covers a terminal's text: both commands and what they printed. */
  kind: "prose" | "code" | "output";
  lines: string[];
  /** What follows the opening fence, where there is one. */
  fence?: string;
  /** The language of the prompt that it was typed at. */
  repl?: Language;
  /** The file that a `cat` showed or wrote. */
  name?: string;
}

// Only fences are wanted. Lists stay, since they decide how far a fence is indented.
const markdown = new MarkdownIt("zero").enable(["fence", "list"]).disable(["inline", "text_join"]);

// An HTML comment hides the fences within it, as it does on the rendered page.
markdown.block.ruler.before(
  "fence",
  "comment",
  (state, start, end) => {
    const lineAt = (at: number) => state.src.slice(state.bMarks[at], state.eMarks[at]);
    if (!lineAt(start).trimStart().startsWith("<!--")) return false;
    let at = start;
    while (at < end - 1 && !lineAt(at).includes("-->")) at++;
    state.line = at + 1;
    return true;
  },
  { alt: ["paragraph"] },
);

/** Cuts a post into prose, code and output: by its fences, and line by line where it has lost them. */
export function blocksOf(post: string): Block[] {
  // A fence that closes on the last line of code is a slip that would swallow the rest of the post.
  const text = plainText(post).replace(/^([^`\n]*[^`\s>~*+.-])```$/gm, "$1\n```");
  const lines = text.split("\n");
  const parts: Block[][] = [];
  let done = 0;
  for (const { type, map, content, info } of markdown.parse(text, {})) {
    if (type !== "fence" || !map) continue;
    parts.push(split(withoutComments(lines.slice(done, map[0]))), split(content.split("\n"), info.trim()));
    done = map[1];
  }
  return [...parts, split(withoutComments(lines.slice(done)))].flat();
}

/** The lines of all blocks, or of those of these kinds, each cut to the columns that matter. */
export function linesOf(blocks: Block[], ...kinds: Block["kind"][]): string[] {
  return blocks
    .filter(({ kind }) => kinds.length === 0 || kinds.includes(kind))
    .flatMap(({ lines }) => lines.map((line) => line.slice(0, COLUMNS)));
}

/** An issue template's instructions hold example versions and code. */
function withoutComments(lines: string[]): string[] {
  return lines
    .join("\n")
    .replace(/<!--[\s\S]*?(-->|$)/g, "")
    .replace(/<\/?(pre|code)>/g, "\n")
    .split("\n");
}

const CAT = /\bcat +(?:<<-? *['"]?\w+['"]? *)?>? *([\w./-]+\.\w+)/;
const HEREDOC = /<<-? *['"]?(\w+)/;

function split(pasted: string[], fence?: string): Block[] {
  const lines = pasted.map(asTyped);
  const kinds = lines.map(kindOf);
  const blocks: Block[] = [];
  const first = kinds.findIndex((kind) => kind !== "blank");
  if (fence !== undefined && isScript(lines, kinds, fence))
    return [{ kind: "code", lines: dedent(lines), fence }];

  for (let at = 0, line = lines[0]; line !== undefined; line = lines[at]) {
    const kind = kinds[at];
    const last = blocks.at(-1);
    const name = kind === "command" ? CAT.exec(line.slice(0, COLUMNS))?.[1] : undefined;
    const underOutput =
      last?.kind === "output" && kinds[at - 1] !== "blank" && (/^\s/.test(line) || kind === "unsure");
    const opensFence =
      fence !== undefined &&
      at === first &&
      (kind === "unsure" || kind === "prose") &&
      /^(c|ju?l|py|f)/i.test(fence) &&
      fence !== "console";

    if (kind === "prompt") {
      const statement = readStatement(lines, at);
      if (!isHousekeeping(statement.lines[0]))
        blocks.push({ kind: "code", lines: statement.lines, fence, repl: statement.language });
      at = statement.next;
      // All up to the next blank line is the answer, however much it looks like code.
      const answer = at;
      while (at < lines.length && kinds[at] !== "blank" && kinds[at] !== "prompt") at++;
      blocks.push({ kind: "output", lines: lines.slice(answer, at) });
    } else if (name) {
      const marker = HEREDOC.exec(line)?.[1];
      const start = ++at;
      while (at < lines.length && (marker ? lines[at] !== marker : kinds[at] !== "command")) at++;
      blocks.push({ kind: "code", lines: lines.slice(start, at).filter((one) => one !== "$"), fence, name });
    } else if (
      opensFence ||
      (kind === "code" && !underOutput) ||
      (kind === "unsure" && !underOutput && kinds[at + 1] === "code")
    ) {
      const end = endOfCode(lines, kinds, at, fence !== undefined);
      blocks.push({ kind: "code", lines: dedent(lines.slice(at, end)), fence });
      at = end;
    } else {
      const isText = fence === undefined && !underOutput && (kind === "prose" || kind === "unsure");
      const sort =
        kind === "blank" ? (last?.kind === "prose" ? "prose" : "output") : isText ? "prose" : "output";
      if (last?.kind === sort) last.lines.push(line);
      else blocks.push({ kind: sort, lines: [line] });
      at++;
    }
  }
  return blocks;
}

function isScript(lines: string[], kinds: LineKind[], fence: string): boolean {
  if (matches(/^\s*#!.*sh\b/, lines.find(Boolean))) return true;
  const isTranscript = lines.some(
    (line, at) =>
      kinds[at] === "output" ||
      kinds[at] === "prompt" ||
      (kinds[at] === "command" && (CAT.test(line.slice(0, COLUMNS)) || /^\S*[$%#❯] /.test(line))),
  );
  return (
    /^(sh|bash|shell|zsh)\b/i.test(fence) &&
    !isTranscript &&
    !lines.some((line) => /^(#include|import |using )/.test(line))
  );
}

/** Finds where code ends: after its last certain line, following open brackets, comments and indentation. */
function endOfCode(lines: string[], kinds: LineKind[], start: number, fenced: boolean): number {
  const scanner = new Scanner();
  const margin = lines[start]?.search(/\S/) ?? 0;
  let end = start + 1;
  let continued = false;
  let inUnit = false;

  for (let at = start, line = lines[at]; line !== undefined; line = lines[++at]) {
    const kind = kinds[at];
    if (kind === "blank") continue;
    const nested = inUnit || scanner.depth > 0 || line.search(/\S/) > margin;
    const held = at === start || scanner.quoting || continued;
    if (!held) {
      if (kind === "prompt" || ((kind === "output" || kind === "command") && !nested)) break;
      // Julia indents the timings that it prints.
      if (kind === "output" && scanner.depth === 0 && /^ +[\d.]+ /.test(line)) break;
      if (kind === "prose" && !fenced && !(nested && (/^\s/.test(line) || !isSentence(line)))) break;
      // In a copied thread, a number by itself starts the next post; "## Title" is a heading.
      if (!fenced && !nested && /^(\d+$|#{2,4} [^#]*$)/.test(line) && kinds[at + 1] !== "code") break;
    }
    const bare = scanner.read(line);
    // Fortran needs no indentation, and many of its statements read like prose.
    inUnit =
      /^\s*(module|program) \w+$/i.test(bare) || (inUnit && !/^\s*end( *(module|program)\b.*)?$/i.test(bare));
    continued = /[\\&,=]$/.test(bare);
    if (held || nested || kind === "code" || fenced) end = at + 1;
  }
  return end;
}

function isSentence(line: string): boolean {
  return /^(I|\p{Lu}[^\p{Lu}\s(]*) (\S+ ){2}/u.test(line.slice(0, COLUMNS)) && !/[=,({]$/.test(line);
}
