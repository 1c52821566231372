import { shortName } from "@cubisect/model";
import type { Phrase, Span } from "./document.ts";

export function text(text: string): Span {
  return { kind: "text", text };
}

export function code(text: string): Span {
  return { kind: "code", text };
}

export function candidate(id: string): Span {
  return { kind: "code", text: shortName(id), full: id };
}

export function pair(from: Span, to: Span): Span {
  return { kind: "pair", from, to };
}

/** The spans that are there, with a separator between them. */
export function joined(separator: string, spans: (Span | false | undefined)[]): Phrase {
  return spans.flatMap((span) => (span ? [separator, span] : [])).slice(1);
}

/** "a, b, c and 4 more". */
export function firstOf(limit: number, spans: Span[]): Phrase {
  const rest = spans.length > limit ? [` and ${spans.length - limit} more`] : [];
  return [...joined(", ", spans.slice(0, limit)), ...rest];
}
