import type { Change, Level, Outcome, Selection, Trial } from "@cubisect/model";
import { chanceOfLuck } from "@cubisect/search";
import { criterionFor, isCertain, type Target } from "./failure/criterion.ts";
import type { Investigation } from "./investigation.ts";
import { orderFor } from "./order.ts";

export interface Check {
  level: Level;
  /** What the trials are called. */
  candidate: string;
  selection: Selection;
  target: Target;
  /** How often the failing side has failed. Absent: every time. */
  rate?: Change["rate"];
}

export interface Checked {
  /** `pass`: so many runs were clean that luck does not explain them, at the job's confidence. */
  outcome: Outcome;
  trials: Trial[];
}

/** Whether one selection has the hunted failure. Gives nothing once the budget is spent or `drop` is aborted. */
export async function check(
  investigation: Investigation,
  { level, candidate, selection, target, rate }: Check,
  drop?: AbortSignal,
): Promise<Checked | undefined> {
  const { request } = investigation;
  const experiment = { level, candidate, order: orderFor(request, selection) };
  const faulty = rate && { failures: rate.failures, passes: rate.runs - rate.failures };
  const trials: Trial[] = [];
  for (;;) {
    const tested = await investigation.test(experiment, criterionFor(request, target), drop);
    if (!tested) return undefined;
    const { outcome } = tested.trial;
    trials.push(tested.trial);
    const mayBeLuck =
      faulty && !isCertain(target) && chanceOfLuck(trials.length, faulty) > 1 - request.confidence;
    if (outcome !== "pass" || !mayBeLuck) return { outcome, trials };
  }
}
