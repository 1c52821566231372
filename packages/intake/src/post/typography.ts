/** Undoes what is invisible in a pasted text: its line ends, odd spaces and terminal colours. */
export function plainText(text: string): string {
  return (
    text
      .replace(/\r\n?|[\u2028\u2029]/g, "\n")
      .replace(/[\u00a0\u2000-\u200a\u202f\u3000]/g, " ")
      .replace(/[\u00ad\u200b\u200e\u200f\u2060\ufeff]/g, "")
      // biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with an escape.
      .replace(/\u001b\[[\d;]{0,20}[mK]/g, "")
      .split("\n")
      .map((line) => line.trimEnd())
      .join("\n")
  );
}

const TYPED: Record<string, string> = {
  "“": '"',
  "”": '"',
  "„": '"',
  "‘": "'",
  "’": "'",
  "–": "--",
  "…": "...",
  "&lt;": "<",
  "&gt;": ">",
  "&amp;": "&",
  "&quot;": '"',
};

/** Undoes a forum's typesetting, except between straight quotes, where the writer typed those characters. */
export function asTyped(line: string): string {
  return line.replace(/"[^"]*"|[“”„‘’–…]|&(?:lt|gt|amp|quot);/g, (found) => TYPED[found] ?? found);
}

const QUALIFIERS =
  /^([ \t]*(?:(?:extern|static|inline|template ?<[^<>\n]{0,200}>) )?)((?:(?:\*\*)?(?:global|device|host|shared|constant|managed)(?:\*\*)? ){1,3})(?=[\w:<>]{1,80}[ *&]{1,4}\w)/gm;

/** Markdown reads `__global__` as bold, so a copy of the page has `global void`. */
export function withQualifiers(code: string): string {
  return code.replace(QUALIFIERS, (_, lead, words) => lead + words.replace(/\**(\w+)\**/g, "__$1__"));
}

export function dedent(lines: string[]): string[] {
  const margin = lines.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines.map((line) => line.slice(Math.max(margin, 0)));
}
