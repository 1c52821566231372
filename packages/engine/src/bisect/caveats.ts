import { type Conclusion, shortName } from "@cubisect/model";
import { type Boundary, passesToRuleOut, type Runs, rateRuledOut } from "@cubisect/search";
import { failing, formatRuledOutRate, named, sentence } from "@cubisect/wording";
import { inconclusive } from "../wording.ts";
import { BACKGROUND_RATE, gaveEvidence, isFlaky, ownEntries, sidesOf } from "./confirmation.ts";
import type { FailureState } from "./question.ts";
import type { Rewrite } from "./rewrites.ts";
import { runsIn } from "./tallies.ts";

/** Adds to a verdict what the runs that confirm it have shown, or withdraws it. */
export function withCaveats(verdict: Conclusion, state: FailureState, rewrites: Rewrite[]): Conclusion {
  const { failure, notes } = verdict;
  if (state.doubt) {
    return { ...inconclusive(`${state.doubt}: ${failure?.message}`), ...(failure && { failure }), notes };
  }
  if (verdict.kind !== "regression" && verdict.kind !== "fix") return verdict;
  const undone = undoneNote(state, rewrites);
  // The change may well have ended there, unseen, and come back with another commit.
  if (undone && rewrites.some(({ undoes, position }) => undoes && !gaveEvidence(state.entries, position))) {
    return {
      ...verdict,
      ...inconclusive(`${undone}. The commit that changed them back gave no evidence`),
      notes: [verdict.summary, ...notes],
    };
  }
  const caveats = [...state.advice.boundaries.map((one) => backgroundNote(state, one)), undone];
  return {
    ...verdict,
    summary: twoRatesSummary(verdict, state) ?? verdict.summary,
    notes: [...new Set(caveats.flatMap((note) => (note ? sentence(note) : []))), ...notes],
  };
}

function inRuns({ failures, passes }: Runs): string {
  return `${failures} of ${failures + passes} runs`;
}

/** A good side that has failed too cannot be said to work. */
function twoRatesSummary({ changes, failure }: Conclusion, { range, advice }: FailureState) {
  const [change, another] = changes;
  const { rates } = advice;
  if (!rates || !change || another || change.suspects.length > 1 || rates.low.failures < 2) return undefined;
  const [how, before, after] =
    change.kind === "regression" ? ["more", rates.low, rates.high] : ["less", rates.high, rates.low];
  return sentence(
    `It ${failing(failure)} ${how} often from ${named(range.axis, change.to)}, in ${inRuns(after)} against ${inRuns(before)} before: ${failure?.message}`,
  );
}

function backgroundNote({ range, entries, advice, evidence }: FailureState, boundary: Boundary) {
  const { good } = sidesOf(range, boundary);
  const name = shortName(range.idOf(good));
  if (advice.rates) {
    const where =
      boundary.kind === "regression" ? "already failed before this change" : "still fails after the fix";
    return `It ${where}, but less often: in ${inRuns(advice.rates.low)}. That has another cause, which was not searched for`;
  }
  const { passes } = runsIn(ownEntries(entries, good));
  if (!isFlaky(boundary.runs) || passes >= passesToRuleOut(BACKGROUND_RATE, evidence.confidence))
    return undefined;
  const rate = formatRuledOutRate(rateRuledOut(passes, evidence.confidence));
  return `${name} passed all of its ${passes} runs, but may still fail in fewer than ${rate} of runs`;
}

function undoneNote({ range, advice }: FailureState, rewrites: Rewrite[]) {
  const last = advice.boundaries.at(-1);
  const undone = rewrites.find(({ undoes }) => undoes);
  if (!last || !undone) return undefined;
  const [culprit, later] = [range.positionsOf(last).to, undone.position].map((at) =>
    shortName(range.idOf(at)),
  );
  return `Lines that ${culprit} changed were changed back in ${later}, so the new end may behave as it does for another reason`;
}
