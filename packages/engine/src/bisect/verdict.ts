import { type Conclusion, type Failure, needsNoReproducer, shortName, suspectsAt } from "@cubisect/model";
import { hasEvidence, mainPath } from "@cubisect/search";
import {
  beyond,
  counted,
  failing,
  failureSummary,
  formatRuledOutRate,
  howOften,
  named,
  sentence,
} from "@cubisect/wording";
import { range as positionsFrom } from "d3-array";
import { overallKind } from "../driver/changes.ts";
import { failureOf } from "../failure/criterion.ts";
import { isFailing } from "../failure/entry.ts";
import { whyIncomparable } from "../failure/noise/trust.ts";
import { isEvidence } from "../failure/outcome.ts";
import type { Entry } from "../failure/target.ts";
import { inconclusive } from "../wording.ts";
import { changeOf, narrowedOf } from "./changes.ts";
import { notesOf } from "./notes.ts";
import type { FailureState } from "./question.ts";
import { firstFailureOf, rateOf } from "./tallies.ts";

/** The trials that passed or showed the target failure, old to new. */
type Decisive = [Entry, ...Entry[]];

export function verdictOf(state: FailureState): Conclusion {
  const failure = failureOf(state.target);
  const verdict = conclude(state, failure);
  return { ...verdict, ...(failure && { failure }), notes: notesOf(state, verdict.changes.length) };
}

function conclude(state: FailureState, failure: Failure | undefined): Conclusion {
  const { range, entries, advice, spent } = state;
  const { axis } = range;
  const unsteady = whyIncomparable(entries, state.target);
  if (unsteady) return inconclusive(unsteady);

  const [first, ...rest] = entries.filter(({ trial }) => isEvidence(trial));
  if (first && advice.ruledOut !== undefined) return neverFails(state, [first, ...rest], advice.ruledOut);
  const failed = entries.find(isFailing);
  if (failed && advice.isTooRare) {
    return inconclusive(
      `It failed once in ${1 + rest.length} runs, with ${named(axis, failed.trial.candidate)}, which is too seldom to bisect: ${failure?.message}`,
    );
  }

  const changes = advice.boundaries.map((boundary) => changeOf(state, boundary));
  if (spent || advice.open.length > 0) {
    const narrowed = narrowedOf(state);
    const why = spent ? `The search ran out of ${spent}` : "The trials that could settle it gave no evidence";
    if (advice.open.length === 0 && changes.length > 0)
      return { ...inconclusive(`${why} before it could confirm what it had found`), changes: [], narrowed };
    if (advice.open.length === 0)
      return { ...inconclusive(`${why} before it could say whether anything changed`), narrowed };
    const left = `${counted(axis, narrowed.candidates)} left, after ${shortName(narrowed.from)} and up to ${shortName(narrowed.to)}`;
    return { ...inconclusive(`${why}, with ${left}`), changes, narrowed };
  }
  if (changes.length > 0) {
    const summary = failureSummary(axis, changes, asFirstSeen(state, failure));
    return { kind: overallKind(changes), summary, changes, notes: [] };
  }
  if (first) return alwaysFails(state, [first, ...rest], failure);
  const last = entries.at(-1)?.trial;
  return inconclusive(
    `No candidate gave any evidence${last ? `; ${named(axis, last.candidate)}: ${last.reason}` : ""}`,
  );
}

/** Output may change again later, so the summary quotes it as it was right after the first change. */
function asFirstSeen({ trialsOf, advice }: FailureState, failure: Failure | undefined): Failure | undefined {
  if (failure?.kind !== "output") return failure;
  const first = firstFailureOf(trialsOf(advice.boundaries[0]?.to));
  return { ...failure, message: first?.reason ?? failure.message };
}

function neverFails(state: FailureState, decisive: Decisive, ruledOut: number): Conclusion {
  const coverage = coverageOf(state, decisive);
  const { tested } = coverage;
  const hasRun = decisive.some(({ trial }) => trial.observation.stage === "run");
  const onlyBuilds = !hasRun || state.evidence.certain;
  const runs = state.range.investigation.request.outputChanges ? "prints the same" : "never failed";
  const finding = `It ${onlyBuilds ? "builds" : runs} with ${tested}`;
  const doubt = coverage.doubt ?? (coverage.lacksNewer && "the new end may still fail");
  if (doubt) return inconclusive(`${finding}, but ${doubt}`);

  const verdict = { kind: "never-fails" as const, changes: [], notes: [] };
  if (onlyBuilds) return { ...verdict, summary: sentence(finding) };
  const summary = `${finding}; a failure in ${formatRuledOutRate(ruledOut)} of runs or more would have shown at either end`;
  return { ...verdict, summary: sentence(summary), ruledOut };
}

function alwaysFails(state: FailureState, decisive: Decisive, failure?: Failure): Conclusion {
  const { axis } = state.range;
  const { oldEnd } = axis;
  const { tested, doubt, lacksOlder } = coverageOf(state, decisive);
  const rate = rateOf(decisive);
  const finding = `It ${failing(failure)}${howOften(rate)} with ${tested}`;
  if (lacksOlder && oldEnd !== undefined) {
    const first = decisive.find(({ position }) => position >= oldEnd) ?? decisive[0];
    const [from, to] = [state.range.idOf(oldEnd), first.trial.candidate];
    const older = state.entries.findLast(
      ({ position, trial }) => trial.outcome === "other-failure" && position < decisive[0].position,
    );
    const summary = older
      ? `It ${failing(failure)} from ${named(axis, to)} at the latest (${failure?.message}), but nothing older works: ` +
        `${shortName(older.trial.candidate)} fails in another way (${older.trial.reason})`
      : `${finding}, but the old end may still work: ${failure?.message}`;
    const candidates = suspectsAt(axis, positionsFrom(oldEnd + 1, first.position + 1)).length;
    return { ...inconclusive(summary), narrowed: { from, to, candidates } };
  }
  if (doubt) return inconclusive(`${finding}, but ${doubt}: ${failure?.message}`);
  const cause = needsNoReproducer(state.range.investigation.request)
    ? "the cause is older than this range, or is in the test or its set-up"
    : "the program itself is the likely cause";
  const summary = `${finding}, so ${cause}: ${failure?.message}`;
  return { kind: "always-fails", summary: sentence(summary), changes: [], rate, notes: [] };
}

/** How much of the range gave evidence. */
interface Coverage {
  /** "all 12 toolkits tested, 12.0.76 to 13.2.51". */
  tested: string;
  /** Whether the range goes on beyond the candidates that gave evidence. */
  lacksOlder: boolean;
  lacksNewer: boolean;
  /** Why nothing can be said of the range as a whole. */
  doubt?: string;
}

function coverageOf({ range: { axis }, evidence }: FailureState, decisive: Decisive): Coverage {
  const { history, tallies, newEnd } = evidence;
  const oldest = evidence.oldEnd ?? mainPath(history, undefined, newEnd)[0];
  const lacksEvidence = (end?: number) => end !== undefined && !hasEvidence(tallies.get(end));
  const ends = { lacksOlder: lacksEvidence(oldest), lacksNewer: lacksEvidence(newEnd) };
  const doubt = axis.cutOff && `nothing older could be searched, because ${axis.cutOff}`;

  const first = decisive[0].trial.candidate;
  const [, ...rest] = new Set(decisive.map(({ trial }) => trial.candidate));
  const last = rest.at(-1);
  if (last) {
    const count = `${rest.length === 1 ? "the" : "all"} ${counted(axis, rest.length + 1)}`;
    const gaps = beyond(ends.lacksOlder, ends.lacksNewer);
    return { ...ends, doubt, tested: `${count} tested, ${shortName(first)} to ${shortName(last)}${gaps}` };
  }
  const tested = `${named(axis, first)}, the only one that could be tested`;
  return { ...ends, tested, doubt: doubt ?? "that says nothing of the rest of the range" };
}
