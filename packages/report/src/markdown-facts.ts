import { languageOfFile } from "@cubisect/model";
import type { Fact, Phrase, Span } from "@cubisect/wording";
import { code, fenced, folded, link, plain } from "./markdown-text.ts";

/** Each fact on a line of its own. */
export function factList(facts: Omit<Fact, "topic">[]): string {
  return facts
    .map(({ label, lines, aside, remarks = [] }) => {
      const value = lines.map(phraseText).join("; ") + (aside ? ` (${phraseText(aside)})` : "");
      const sentences = remarks.length > 0 ? `. ${remarks.map(spanText).join(" ")}` : "";
      return `- **${label}:** ${value}${sentences}`;
    })
    .join("\n");
}

/** The diffs and lines of source that the facts come with. */
export function codeBlocks(facts: Fact[]): string[] {
  return facts.flatMap(({ diff, source, files }) => {
    if (files)
      return Object.entries(files).map(
        ([name, text]) => `${code(name)}\n${fenced(text, languageOfFile(name), 20_000)}`,
      );
    if (!diff) return source ? fenced(`${source.line} │ ${source.text}`, "", 300) : [];
    const hunks = diff.map(({ file, diff: lines }, index) => {
      const header = file === diff[index - 1]?.file ? "" : `--- a/${file}\n+++ b/${file}\n`;
      return header + lines.trimEnd();
    });
    return fenced(hunks.join("\n"), "diff", 8000);
  });
}

/** A folded section for each kernel whose machine code changed. `title` is HTML. */
export function machineCodeSections(facts: Fact[], title: string): string[] {
  return facts
    .flatMap(({ kernelDiffs = [] }) => kernelDiffs)
    .map(({ kernel, summary, remarks, diff }, index, { length }) => {
      const list = factList([{ label: "Kernel", lines: [kernel] }, ...summary]);
      const body = [list, remarks.join(" "), fenced(diff, "diff", 20_000)].join("\n\n");
      return folded(length > 1 ? `${title}, kernel ${index + 1} of ${length}` : title, body);
    });
}

function phraseText(phrase: Phrase): string {
  return phrase.map(spanText).join("");
}

function spanText(span: Span): string {
  if (typeof span === "string") return span;
  switch (span.kind) {
    case "text":
      return plain(span.text, 300);
    case "code":
      return code(span.text);
    case "link":
      return link(spanText(span.label), span.url);
    case "pair":
      return phraseText([span.from, " → ", span.to]);
  }
}
