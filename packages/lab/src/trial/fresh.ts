import { InputError, type Order, type TrialResult } from "@cubisect/model";
import { INSIDE } from "../layer.ts";
import type { Executor, Step } from "../steps/step.ts";

/** Over a year, and no whole number of weeks, days, hours or minutes, so that every part of a date differs. */
const SECONDS_BACK = 400 * 86_400 + 3661;

/** The step, to be carried out anew. Compilers take `__DATE__` and `__TIME__` from the variable. */
export function freshStep(step: Step): Step {
  const epoch = String(Math.floor(Date.now() / 1000) - SECONDS_BACK);
  return { ...step, fresh: true, env: { SOURCE_DATE_EPOCH: epoch, ...step.env } };
}

/** Carries out anew each step that sees the checkout, such as `--setup`. Toolkits and packages are reused. */
export function freshExecutor(executor: Executor): Executor {
  return {
    make: (recipe) =>
      executor.make(
        INSIDE.checkout in recipe.step.inputs ? { ...recipe, step: freshStep(recipe.step) } : recipe,
      ),
    execute: (step) => executor.execute(step),
    assemble: (content, fill) => executor.assemble(content, fill),
    inspect: (input, question, read) => executor.inspect(input, question, read),
  };
}

/** An offline home may hold a build, but neither the compiler nor the downloads to make it again. */
export async function freshIfPossible(
  order: Order,
  attempt: (order: Order) => Promise<TrialResult>,
): Promise<TrialResult> {
  try {
    const fresh = await attempt(order);
    if (fresh.observation.stage === "run" && !fresh.observation.obstacle) return fresh;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  const { observation, footprint } = await attempt({ ...order, fresh: undefined });
  const note =
    "Offline, nothing could be built twice, so output that differs from build to build may have been missed.";
  return { observation: { ...observation, notes: [...(observation.notes ?? []), note] }, footprint };
}
