import { type Conclusion, type Plan, required, verdictJson } from "@cubisect/model";
import { reductionSummary } from "@cubisect/wording";
import { type Answer, isCertain } from "../failure/criterion.ts";
import { isFailure } from "../failure/outcome.ts";
import type { Investigation } from "../investigation.ts";
import { inconclusive } from "../wording.ts";
import { anchorAt, failingLines } from "./anchor.ts";
import { filesOf } from "./draft.ts";
import { withEvidence } from "./evidence.ts";
import { withDefinedBehaviour } from "./pair/defined.ts";
import { failurePair } from "./pair/failure.ts";
import { metricPair } from "./pair/metric.ts";
import { outputPair } from "./pair/output.ts";
import { sidesOf } from "./pair/pair.ts";
import { Reduction } from "./reduction.ts";
import { compareSides } from "./sides.ts";
import { Variants } from "./variants.ts";

/** Only one variant of a round is taken, so more of them at once would mostly waste trials. */
const MOST_AT_ONCE = 6;

/** Shrinks the reproducer for as long as it tells two candidates apart in the same way. */
export async function reduce(investigation: Investigation, plan: Plan): Promise<Answer> {
  const { request, lab } = investigation;
  const { verdict, target = {} } = await compareSides(investigation, plan);
  const [change] = verdict.changes;
  if (!change || verdict.kind === "inconclusive") {
    const why =
      verdict.kind === "inconclusive"
        ? "it is not known how the two sides differ"
        : "the two sides do not differ";
    return {
      verdict: {
        ...inconclusive(`Nothing was reduced, because ${why}. ${verdict.summary}`),
        notes: verdict.notes,
      },
    };
  }

  // A resumed job must make the same choices as before, on whatever machine.
  const earlier = investigation.trials.find(({ order }) => order.variant)?.order.variant;
  const variants = new Variants(
    request,
    change,
    investigation.trials,
    earlier?.width ?? Math.min(lab.parallel, MOST_AT_ONCE),
  );
  const original = {
    ...variants.original,
    anchor: anchorAt(variants.original, target.symptom ?? {}),
    failingLines: investigation.trials
      .filter((trial) => isFailure(trial) && !trial.order.variant)
      .flatMap(({ observation }) => failingLines(variants.original, observation)),
  };
  const { good, bad } = sidesOf(change);
  const difference = request.metric
    ? metricPair(investigation, change)
    : request.outputChanges
      ? outputPair(investigation, target)
      : failurePair(investigation, change, target);
  const { pair, notes } = await withDefinedBehaviour(investigation, difference, target, {
    original: variants.variantOf(original),
    good,
  });

  const axis = required(plan.axes[0], "The axis of a reduction");
  const verdictOf = ({ result, evidence, notes: own }: Reduction): Conclusion => {
    const seen = withEvidence(verdict, evidence, request);
    const given = { files: filesOf(original), metric: request.metric };
    return {
      ...seen,
      summary: reductionSummary(given, result, { axis, change, failure: seen.failure }),
      reduced: result,
      notes: [...own, ...notes, ...verdict.notes],
    };
  };
  const report = (reduction: Reduction) =>
    investigation.report({ type: "verdict", verdict: verdictJson(verdictOf(reduction)) });
  const reduction = new Reduction(investigation, variants, pair, original, report);
  report(reduction);
  await reduction.shrink();
  if (request.inlineHeaders && reduction.result.minimal) await reduction.inlineHeaders(bad);
  const isCutShort = !reduction.result.minimal;
  // An original that does not build has just shown that, and a second build would only cost time.
  if (reduction.result.id !== variants.idOf(original) || !isCertain(target)) await reduction.confirm();
  if (isCutShort)
    reduction.notes.unshift(
      "The budget ran out, so a smaller reproducer may exist. Raise --max-trials or --max-time.",
    );
  return { verdict: verdictOf(reduction) };
}
