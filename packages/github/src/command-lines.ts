import MarkdownIt from "markdown-it";

const COMMAND = /^ {0,3}\/cubisect(?=\s|$)/i;
const QUOTING_TAG = /<(\/?)(?:blockquote|pre|code)[\s>]/gi;

const markdown = new MarkdownIt({ html: true });

/** What follows the first `/cubisect` that starts a line of the writer's own words: not quoted, code or hidden. */
export function commandIn(post: string): string | undefined {
  const lines = linesOf(post);
  if (!lines.some((line) => COMMAND.test(line))) return undefined;
  // Parsing drops backslashes and asterisks, so each command is tagged with its line number to find the raw text.
  const numbered = lines.map((line, at) => line.replace(COMMAND, `/cubisect ${at} `)).join("\n");
  let quoting = 0;
  for (const block of markdown.parse(numbered, {})) {
    for (const token of block.children ?? [block]) {
      if (token.type.startsWith("html_")) {
        for (const [, closes] of token.content.matchAll(QUOTING_TAG)) {
          quoting = Math.max(0, quoting + (closes ? -1 : 1));
        }
      }
      const isOwnText = token.type === "text" && block.level === 1 && quoting === 0;
      const at = Number(isOwnText ? /^\/cubisect (\d+)/.exec(token.content)?.[1] : undefined);
      const line = block.map && at >= block.map[0] && at < block.map[1] ? lines[at] : undefined;
      if (line && COMMAND.test(line)) return line.replace(COMMAND, "").trim();
    }
  }
  return undefined;
}

/** Removes command lines from a post, so that their versions and flags are not read as part of the report. */
export function withoutCommands(post: string): string {
  return linesOf(post)
    .filter((line) => !COMMAND.test(line))
    .join("\n");
}

function linesOf(post: string): string[] {
  return post.split(/\r\n?|\n/);
}
