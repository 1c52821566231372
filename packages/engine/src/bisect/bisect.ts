import { type Observation, Stage } from "@cubisect/model";
import { type Scope, SearchRange } from "../driver/range.ts";
import { search } from "../driver/search.ts";
import type { Answer, Target } from "../failure/criterion.ts";
import { withOutputChecks } from "../failure/noise/checks.ts";
import type { Investigation } from "../investigation.ts";
import { withCaveats } from "./caveats.ts";
import { gaveEvidence } from "./confirmation.ts";
import { type FailureState, failureState } from "./question.ts";
import { type Rewrite, rewritesOf } from "./rewrites.ts";
import { withTurns } from "./turns.ts";
import { verdictOf } from "./verdict.ts";

/** Finds where a failure starts or ends along one axis. Both ends are tested, even if the target is given. */
export async function bisect(
  investigation: Investigation,
  scope: Scope & { target?: Target },
): Promise<Answer> {
  const range = await SearchRange.open(investigation, scope);
  range.recallEarlierTrials();
  const probes: number[] = [];
  let given = scope.target?.symptom && scope.target;
  const searchOn = async (): Promise<FailureState> => {
    const { spent, ...state } = await search(range, {
      next: (running) => withOutputChecks(withTurns(failureState(range, running, given, probes))),
    });
    if (!spent || state.isSettled) return state;
    // What is left of the range is told from the candidates' own trials.
    range.stopSkipping();
    range.isReusing = false;
    return { ...failureState(range, [], given, probes), spent };
  };
  let state = await searchOn();
  const reference = !state.spent && toleratedFailure(state);
  if (reference) {
    given = { ...state.target, reference };
    state = await searchOn();
  }

  // The last change is the one that the new end is said to have, so its lines must have lasted.
  for (;;) {
    const rewrites = await rewritesOfLastChange(state);
    const untried = rewrites.flatMap((rewrite) => nextProbe(rewrite, state, probes) ?? []);
    if (untried.length === 0 || investigation.spent) {
      return { verdict: withCaveats(verdictOf(state), state, rewrites), target: state.target };
    }
    probes.push(...untried);
    state = await searchOn();
  }
}

/** So many commits after one that undid the culprit are tried, to find one that can be tested. */
const MOST_AFTER_UNDOING = 32;

/** The rewrite itself. If it undoes the culprit and gave no evidence, the next commit that contains it. */
function nextProbe(
  { position, undoes }: Rewrite,
  { range, entries }: FailureState,
  probes: number[],
): number | undefined {
  const after = range.grouping.history.descendants(position);
  const later = [...after.keys()].filter((at) => after[at]).slice(0, undoes ? MOST_AFTER_UNDOING : 1);
  const next = later.find((at) => !probes.includes(at) || gaveEvidence(entries, at));
  return next !== undefined && !probes.includes(next) ? next : undefined;
}

async function rewritesOfLastChange({ range, advice, spent, doubt }: FailureState): Promise<Rewrite[]> {
  const last = advice.boundaries.at(-1);
  if (spent || doubt || last?.suspects.length !== 1) return [];
  const { from, to } = range.positionsOf(last);
  // A diff that cannot be read leaves the change as the trials showed it.
  return rewritesOf(range, from, to).catch(() => []);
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
