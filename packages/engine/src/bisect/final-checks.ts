import { chanceOfLuck, type Evidence } from "@cubisect/search";
import {
  backgroundChecks,
  confirmBoundary,
  confirmEnds,
  type Findings,
  isStuck,
  ownEntries,
  secondFailureChecks,
} from "./confirmation.ts";
import { runsIn } from "./tallies.ts";
import { beganDuringJob, passesSinceItStopped } from "./timing.ts";

/** What stands between the end of a search and its verdict. */
export interface FinalChecks {
  /** The positions to test. */
  wanted: number[];
  /** The verdict holds even if the budget allows none of them. */
  areOptional?: boolean;
  /** Why there can be no verdict. */
  doubt?: string;
  /** The verdict would rest on a shortcut that has not been borne out. */
  needsNoShortcuts?: boolean;
}

/** A pass after the last change shows another change only once it is this many times surer than the verdict. */
const STRICTER = 100;

const NOT_THE_CANDIDATES = "so the cause is probably the machine or the time, and not a candidate";

/** A reason to give up the search, however far it has got. */
export function reasonToStop({ counted, advice }: Findings): string | undefined {
  const passes = advice.isTooRare ? undefined : passesSinceItStopped(counted);
  return passes === undefined
    ? undefined
    : `It failed early in the job, but the same candidates passed their last ${passes} runs, ${NOT_THE_CANDIDATES}`;
}

/** `probes` are the commits after the last change at which the behaviour may have changed back. */
export function finalChecks(findings: Findings, evidence: Evidence, probes: number[]): FinalChecks {
  const { range, counted, advice, certain } = findings;
  const { boundaries, ends } = advice;
  // Only a single suspect can be confirmed by its two sides. Any other verdict speaks of skipped commits too.
  const isSingle = boundaries.length > 0 && boundaries.every(({ suspects }) => suspects.length === 1);
  if (range.isSkipping && !isSingle) return { wanted: [], needsNoShortcuts: true };

  const last = boundaries.at(-1);
  if (!last) {
    if (!ends || advice.ruledOut !== undefined || advice.isTooRare || advice.open.length > 0)
      return { wanted: [] };
    const began = !certain && beganDuringJob(counted);
    if (began === true) {
      return {
        wanted: [],
        doubt: `It passed early in the job, and then failed with every candidate, ${NOT_THE_CANDIDATES}`,
      };
    }
    const wanted = confirmEnds(findings);
    if (wanted.length > 0) return { wanted };
    if (began !== "unsure")
      return { wanted: secondFailureChecks(findings, evidence.seconds), areOptional: true };
    return { wanted: isStuck(ownEntries(counted, ends.older)) ? [] : [ends.older], areOptional: true };
  }

  const confirmations = boundaries.map((boundary) => confirmBoundary(findings, boundary));
  const wanted = confirmations.flatMap((one) => (one === "refuted" ? [] : one));
  if (confirmations.includes("refuted")) {
    const doubt = "The two sides of the change did not behave the same way when they were run again";
    return range.isSkipping ? { wanted: [], needsNoShortcuts: true } : { wanted: [], doubt };
  }
  const isOpen = (position: number) => {
    const own = ownEntries(counted, position);
    const { passes, failures } = runsIn(own);
    if (own.length === 0) return true;
    if (certain || failures > 0 || passes === 0 || isStuck(own)) return false;
    return chanceOfLuck(passes, last.runs) > (1 - evidence.confidence) / STRICTER;
  };
  wanted.push(...probes.filter(isOpen));
  if (wanted.length > 0) return { wanted: [...new Set(wanted)] };
  const optional = boundaries.flatMap((boundary) => backgroundChecks(findings, boundary, evidence.seconds));
  return { wanted: optional, areOptional: true };
}
