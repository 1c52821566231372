import type { Observation } from "@cubisect/model";
import { isReworded, normalizeMessage, sameMessage } from "./normalize.ts";
import { MEMORY_FAULT_TEXT, type Symptom, symptomsOf } from "./symptom.ts";

/** How bug reports describe the failures that print no message of their own. */
const REPORTED_AS: Record<string, RegExp> = {
  "memory-fault": MEMORY_FAULT_TEXT,
  SIGSEGV: /segmentation|segfault|SIGSEGV|signal 11\b/i,
  SIGABRT: /abort|SIGABRT|signal 6\b/i,
  SIGBUS: /bus error|SIGBUS/i,
  SIGFPE: /floating.point exception|SIGFPE/i,
  SIGILL: /illegal instruction|SIGILL/i,
  "time-limit": /\bhang|timed? ?out|deadlock/i,
};

/** Whether a symptom is the error that a bug report quotes. */
export function isReported({ kind, message, test }: Symptom, reported: string): boolean {
  if (test)
    return reported
      .split(test.name)
      .slice(1)
      .some((after) => !/^\w/.test(after));
  if (REPORTED_AS[kind]?.test(reported) || reported.includes(message)) return true;
  const normalized = normalizeMessage(message);
  return reported
    .split("\n")
    .map((line) => normalizeMessage(line.replace(/^.*?\berror\b(?: #[\w-]+)? ?: /i, "")))
    .some((quoted) => sameMessage(quoted, normalized) || isReworded(quoted, normalized));
}

/** Whether a trial shows that error, or at least prints its first line. */
export function showsReportedError(observation: Observation, reported: string): boolean {
  const { stdout, stderr, findings = [] } = observation;
  const first = reported.trim().replace(/\s*\n.*/s, "");
  if (`${stdout}\n${stderr}`.includes(first)) return true;
  const found = findings.map(({ kind, message }) => ({ stage: "run" as const, kind, message }));
  return [...symptomsOf(observation), ...found].some((symptom) => isReported(symptom, reported));
}
