import { type Observation, Stage } from "@cubisect/model";
import { type Scope, SearchRange } from "../driver/range.ts";
import { search } from "../driver/search.ts";
import type { Answer, Target } from "../failure/criterion.ts";
import { withOutputChecks } from "../failure/noise/checks.ts";
import type { Investigation } from "../investigation.ts";
import { type FailureState, failureState } from "./question.ts";
import { verdictOf } from "./verdict.ts";

/** Finds where a failure starts or ends along one axis. Both ends are tested, even if the target is given. */
export async function bisect(
  investigation: Investigation,
  scope: Scope & { target?: Target },
): Promise<Answer> {
  const range = await SearchRange.open(investigation, scope);
  range.recallEarlierTrials();
  const searchFor = (target?: Target) =>
    search(range, { next: (running) => withOutputChecks(failureState(range, running, target)) });
  let state = await searchFor(scope.target?.symptom && scope.target);
  const reference = !state.spent && toleratedFailure(state);
  if (reference) state = await searchFor({ ...state.target, reference });
  return { verdict: verdictOf(state), target: state.target };
}

/**
 * If nothing passes, the old end's own failure may count as a pass. It must clearly have got past the target
 * failure: to a later stage, or with `--match` to the end of its run.
 */
function toleratedFailure({ range, target, trialsOf, evidence }: FailureState): Observation | undefined {
  const [old] = trialsOf(evidence.oldEnd);
  const hasPassed = [...evidence.tallies.values()].some(({ passes }) => passes > 0);
  if (hasPassed || target.reference || !target.example || old?.outcome !== "other-failure") return undefined;
  const { stage, ending } = old.observation;
  const gotFurther = Stage.options.indexOf(stage) > Stage.options.indexOf(target.example.stage);
  const ranToEnd =
    range.investigation.request.match !== undefined && stage === "run" && ending.kind === "exited";
  return gotFurther || ranToEnd ? old.observation : undefined;
}
