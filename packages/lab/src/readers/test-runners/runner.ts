import type { TestReport } from "@cubisect/model";

/** Reads a runner's report from output that has no colours or carriage returns, and may be anything else's. */
export type TestRunner = (output: string) => Omit<TestReport, "runner">;

/** The first group of each match. */
export function captured(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap(([, group]) => group ?? []);
}

/** The sum of the numbers that a pattern's first group matches. */
export function total(text: string, pattern: RegExp): number {
  return captured(text, pattern).reduce((sum, count) => sum + Number(count), 0);
}
