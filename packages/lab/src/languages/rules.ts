import type { ReadError } from "@cubisect/model";

/** The pattern's named groups give the `message`, and its `file` and `line`. */
export type ErrorRule = [kind: ReadError["kind"], pattern: RegExp];

const MAX_PER_RULE = 20;
const MAX_MESSAGE = 2000;

export function errorOf(kind: ReadError["kind"], match: RegExpMatchArray | null): ReadError | undefined {
  const { message, file, line } = match?.groups ?? {};
  if (!message) return undefined;
  return { kind, message: message.trim().slice(0, MAX_MESSAGE), ...(file && { file, line: Number(line) }) };
}

/** For rules whose patterns are global, and may span lines. */
export function errorsMatching(rules: ErrorRule[], output: string): ReadError[] {
  return rules.flatMap(([kind, pattern]) =>
    [...output.matchAll(pattern)].slice(0, MAX_PER_RULE).flatMap((match) => errorOf(kind, match) ?? []),
  );
}
