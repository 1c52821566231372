/**
 * Puts users' text into GitHub's Markdown. Backslashes would not do: GitHub finds mentions, references and
 * addresses after it has rendered a comment, everywhere but in code.
 */

const WORD =
  /^(?!.*(?:www(?:\.|$)|gh-\d|\w\.\.\w))(?:[\p{L}\p{N}][\p{L}\p{M}\p{N}.,'’%×+-]*|[+−][\d.]+%?|[→≥≤×…])$/iu;

/** Running text, on one line. Whatever is more than a word or a number is set as code. */
export function plain(text: string, limit = 600): string {
  const pieces: string[] = [];
  let codeWords: string[] = [];
  const endCode = (tail = "") => {
    if (codeWords.length > 0) pieces.push(code(codeWords.join(" "), limit) + tail);
    codeWords = [];
  };
  for (const token of oneLine(text, limit).split(" ").filter(Boolean)) {
    const body = token.replace(/(?<=.)[.,:;]$/u, "");
    const tail = token.slice(body.length);
    if (WORD.test(body.replace(/^["(]|[")…?!]$/g, ""))) {
      endCode();
      pieces.push(token);
    } else {
      codeWords.push(body);
      if (tail) endCode(tail);
    }
  }
  endCode();
  // At the start of a line, "1." would open a list.
  return pieces.join(" ").replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

/** A code span. */
export function code(text: string, limit = 300): string {
  const line = oneLine(text, limit) || " ";
  const ticks = ticksAround(line, 1);
  const space = line.includes("`") ? " " : "";
  return ticks + space + line + space + ticks;
}

/** A code block that nothing in it can close. */
export function fenced(text: string, language = "", limit = 3000): string {
  const body = clip(
    text
      .replace(/\r\n?/g, "\n")
      .replace(/[^\P{Cc}\n\t]/gu, "")
      .trimEnd(),
    limit,
  );
  const ticks = ticksAround(body, 3);
  return `${ticks}${language}\n${body}\n${ticks}`;
}

/** `label` is Markdown. Anything but a web address gives the label alone. */
export function link(label: string, url: string | undefined): string {
  if (!url || !/^https?:\/\//.test(url) || url.length > 500) return label;
  const address = url.replace(/[^\w:/.?=&#%~+-]/g, (character) =>
    character < "\x80" ? `%${character.charCodeAt(0).toString(16).padStart(2, "0")}` : "",
  );
  return `[${label}](${address})`;
}

/** `title` is HTML, and so must not be a user's text. */
export function folded(title: string, body: string): string {
  return `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;
}

/** The first row is the heading. Cells are Markdown. */
export function table([heading = [], ...rows]: string[][]): string {
  return [heading, heading.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

function ticksAround(text: string, least: number): string {
  return "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
}

function oneLine(text: string, limit: number): string {
  return clip(text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ").trim(), limit);
}

function clip(text: string, limit: number): string {
  const kept = text.length > limit ? `${text.slice(0, limit)}…` : text;
  return kept.replace(/\p{Surrogate}/gu, "\ufffd");
}
