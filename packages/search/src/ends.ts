import { type Evidence, gaveNoEvidence, hasEvidence, hasFailed } from "./evidence.ts";
import { memoized } from "./memoized.ts";
import { mainPath } from "./paths.ts";

export interface Ends {
  /** The outermost candidates that gave evidence, or that are next to be tested. */
  older?: number;
  newer?: number;
  /** The ends that have not been tested yet. */
  wanted: number[];
  /** The main path from the old end to the new end. */
  line: number[];
}

/**
 * Finds the ends to test. One that gives no evidence moves inward in growing steps, and an open range is walked
 * back.
 */
export function findEnds(evidence: Evidence): Ends {
  const { history, oldEnd, newEnd } = evidence;
  const line = memoized(history, "line", [oldEnd, newEnd], () => mainPath(history, oldEnd, newEnd));
  const newer = firstWithEvidence(evidence, (offset) => line[line.length - 1 - offset]);
  const walked = oldEnd === undefined && newer !== undefined ? walkBack(evidence, line, newer) : undefined;
  const older = walked ?? firstWithEvidence(evidence, (offset) => line[offset]);
  const wanted = [...new Set([newer, older])].filter((at) => at !== undefined);
  return { older, newer, wanted: wanted.filter((at) => !evidence.tallies.has(at)), line };
}

/** Whether the offset is one of 0, 1, 3, 7, … */
function isStep(offset: number): boolean {
  return (offset & (offset + 1)) === 0;
}

function firstWithEvidence(evidence: Evidence, inward: (offset: number) => number | undefined) {
  for (let offset = 0; ; offset++) {
    const at = inward(offset);
    if (at === undefined) return undefined;
    if (evidence.tallies.has(at) ? !gaveNoEvidence(evidence, at) : isStep(offset)) return at;
  }
}

/** The first step back that is not known to behave like the new end. After a lucky pass the walk goes on. */
function walkBack(evidence: Evidence, line: number[], newer: number): number | undefined {
  const start = line.lastIndexOf(newer);
  for (let offset = 1; ; offset = 2 * offset + 1) {
    const at = line[start - offset];
    if (at === undefined) break;
    const tally = evidence.tallies.get(at);
    if (!tally) return at;
    if (!hasEvidence(tally)) continue;
    if (!evidence.tallies.has(newer) || hasFailed(evidence, at) !== hasFailed(evidence, newer)) return at;
  }
  return undefined;
}
