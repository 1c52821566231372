import { shortName } from "@cubisect/model";
import type { Phrase, Span } from "./document.ts";

const MAX_KERNEL_NAME = 60;

export function text(text: string): Span {
  return { kind: "text", text };
}

export function code(text: string): Span {
  return { kind: "code", text };
}

export function candidate(id: string): Span {
  return { kind: "code", text: shortName(id), full: id };
}

export function kernelName(name: string): Span {
  if (name.length <= MAX_KERNEL_NAME) return code(name);
  return { kind: "code", text: `${name.slice(0, MAX_KERNEL_NAME - 1)}…`, full: name };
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
