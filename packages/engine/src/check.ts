import type { FindingOf, JobRequest, Trial } from "@cubisect/model";
import { chanceOfLuck, type Runs, whichRate } from "@cubisect/search";
import { criterionFor, isCertain, type Target } from "./failure/criterion.ts";
import { isEvidence, isFailure } from "./failure/outcome.ts";
import type { Investigation } from "./investigation.ts";
import { experimentFor, type Subject } from "./order.ts";

export interface Check extends Subject {
  target: Target;
  /** How often the failing side has failed. Without it, the failure is assumed to show every time. */
  rate?: Omit<FindingOf<"rate">, "kind">;
}

/** Tests whether one environment has the target failure. Gives undefined once the budget is spent. */
export async function check(investigation: Investigation, { target, rate, ...subject }: Check) {
  const { request } = investigation;
  const experiment = experimentFor(request, subject);
  if (target.example?.gpu) experiment.order.turn = "alone";
  const faulty = rate && runsOf(rate);
  const rates = faulty && rate.background && { low: runsOf(rate.background), high: faulty };
  const trials: Trial[] = [];
  for (;;) {
    const tested = await investigation.test(experiment, criterionFor(request, target));
    if (!tested) return undefined;
    const { outcome } = tested.trial;
    trials.push(tested.trial);
    // Where the good side fails too, it takes several runs to tell which rate an environment has.
    if (rates && isEvidence(tested.trial)) {
      const failures = trials.filter(isFailure).length;
      const which = whichRate(runsOf({ failures, runs: trials.length }), rates, request.confidence);
      if (which) return { outcome: which === "high" ? ("fail" as const) : ("pass" as const), trials };
      continue;
    }
    // A pass is repeated until luck cannot explain it.
    const isUnsure = faulty && !isCertain(target) && mayBeLuck(request, trials.length, faulty);
    if (outcome !== "pass" || !isUnsure) return { outcome, trials };
  }
}

function runsOf({ failures, runs }: { failures: number; runs: number }): Runs {
  return { failures, passes: runs - failures };
}

/** Whether a faulty candidate could pass this often in a row, given the runs of those known to be faulty. */
export function mayBeLuck({ confidence }: JobRequest, passes: number, faulty: Runs): boolean {
  return chanceOfLuck(passes, faulty) > 1 - confidence;
}
