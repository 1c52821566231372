import { canCut } from "./cut.ts";
import { canRepeat, type Evidence, hasEvidence, hasFailed, type Runs, runsOf } from "./evidence.ts";
import type { History } from "./history.ts";
import type { Posterior } from "./posterior.ts";
import type { Statuses } from "./status.ts";

/** Where the behaviour changes. */
export interface Boundary {
  kind: "regression" | "fix";
  /** A parent with the old behaviour, and the first candidate seen with the new. */
  from: number;
  to: number;
  /** Every candidate that could be the first with the new behaviour, in ascending order. */
  suspects: number[];
  confidence: number;
  /** The runs of the faulty candidates. */
  runs: Runs;
}

/** Gives the boundary once the posterior is confident enough, with the trials that must still confirm it. */
export function boundaryOf(
  evidence: Evidence,
  statuses: Statuses,
  { segment, informative, hypotheses: [hypothesis] }: Posterior,
): { boundary: Boundary; checks: number[] } | undefined {
  const { history, tallies } = evidence;
  const top = hypothesis?.members.at(-1);
  if (!hypothesis || top === undefined || hypothesis.probability < evidence.confidence) return undefined;
  if (canCut(evidence, hypothesis.members)) return undefined;

  const isRegression = segment.kind === "regression";
  const suspects = new Set(hypothesis.members);
  const parents = [...suspects].flatMap((at) => history.parentsOf(at)).filter((at) => !suspects.has(at));
  const shows = (at: number, faulty: boolean) =>
    hasEvidence(tallies.get(at)) && hasFailed(evidence, at) === faulty;
  const from = parents.find((at) => shows(at, !isRegression)) ?? segment.older;
  const to = informative.find((at) => history.contains(at, top) && shows(at, isRegression)) ?? segment.newer;

  // So far the neighbours' behaviour may only have been inferred, from there being one change.
  const changed = [top, ...mergeAndTipOf(history, top, segment.newer)];
  const untested = [...new Set([...parents, ...changed])].filter((at) => !tallies.has(at));
  const faultyNeighbours = isRegression ? changed : parents;
  // A candidate that should fail but passed is rerun. If the failure is flaky, only the neighbours of the change
  // are. Otherwise all are, because such a pass may reveal another change.
  const isFlaky = [...tallies.values()].some(({ passes, failures }) => passes > 0 && failures > 0);
  const doubtful = [...new Set([...faultyNeighbours, ...(isFlaky ? [] : hypothesis.faulty)])].filter(
    (at) => statuses.get(at) === undefined && canRepeat(evidence, at),
  );
  const kind = isRegression ? "regression" : "fix";
  const runs = runsOf(evidence, hypothesis.faulty);
  const unrepeated =
    evidence.certain || runs.failures > 1
      ? []
      : hypothesis.faulty.filter((at) => hasFailed(evidence, at) && canRepeat(evidence, at));
  return {
    boundary: { kind, from, to, suspects: [...suspects], confidence: hypothesis.probability, runs },
    checks: [...untested, ...doubtful, ...unrepeated],
  };
}

/**
 * The merge that brought a side branch's change into `newer`, and that branch's tip. Either may have undone the
 * change.
 */
function mergeAndTipOf(history: History, change: number, newer: number): number[] {
  const after = history.descendants(change);
  let merge = newer;
  for (let at = history.firstParentOf(merge); at !== undefined && after[at]; at = history.firstParentOf(at))
    merge = at;
  return merge === change ? [] : [merge, ...history.parentsOf(merge).filter((at) => after[at])];
}
