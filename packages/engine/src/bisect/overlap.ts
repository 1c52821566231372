import type { Entry } from "../failure/target.ts";
import { showsFlakiness } from "./tallies.ts";

/** It neither shared the GPU with other runs, nor waited for it. */
export function isUndisturbed({ trial }: Entry): boolean {
  return !trial.observation.overlap;
}

/**
 * A test with a threshold on its own speed fails only in company, which looks like flakiness. So once a candidate has
 * both passed and failed, runs in company are doubted until the same is seen without any.
 */
export function doubtsOverlap(entries: Entry[]): boolean {
  return (
    !entries.every(isUndisturbed) && showsFlakiness(entries) && !showsFlakiness(entries.filter(isUndisturbed))
  );
}

export function trustedEntries(entries: Entry[]): Entry[] {
  return doubtsOverlap(entries) ? entries.filter(isUndisturbed) : entries;
}

export function overlapNote(entries: Entry[]): string | undefined {
  return doubtsOverlap(entries)
    ? "The result differed when other runs used the GPU at the same time, so only the runs that were alone were counted"
    : undefined;
}
