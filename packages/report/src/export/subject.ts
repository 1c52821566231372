import type { Entry, Environment, JobRequest, Observation, Selection } from "@cubisect/model";

/** All that one side's script is written from. */
export interface Subject {
  request: JobRequest;
  entry: Entry;
  selection: Selection;
  /** What the side's own trial saw, and what it was built with. */
  observation: Observation;
  environment: Environment;
  /** What either side's trial saw, so that both scripts run the test in the same way. */
  seen: Observation[];
  /** With `--output-changes`: what a pass prints, unless that varies. */
  expected?: string;
}

/** The packages of one ecosystem in the side's environment, by their plain names. An image brings its own. */
export function packagesOf(
  { environment, selection }: Subject,
  ecosystem: string,
): [name: string, version: string][] {
  const versions = selection.image ? (selection.packages ?? {}) : environment.versions;
  return Object.entries(versions).flatMap(([id, version]): [string, string][] =>
    id.startsWith(`${ecosystem}:`) ? [[id.slice(ecosystem.length + 1), version]] : [],
  );
}

/** Whether a command or a file of the user's matches. */
export function mentions(
  { request: { setup, build, run, flags, files } }: Subject,
  pattern: RegExp,
): boolean {
  return [setup, build, run, ...flags, ...Object.values(files)].some((text) => text && pattern.test(text));
}
