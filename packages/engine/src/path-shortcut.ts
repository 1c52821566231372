import { listed, type Plan } from "@cubisect/model";
import type { Answer } from "./failure/criterion.ts";
import type { Investigation } from "./investigation.ts";

/**
 * `--path` only steers. If a change may lie in a commit that it left out, the search goes on among all commits, with
 * the trials that it has. Gives the plan that the answer is about.
 */
export async function answerBeyondPath(
  investigation: Investigation,
  plan: Plan,
  answerTo: (plan: Plan) => Promise<Answer>,
): Promise<{ plan: Plan; answer: Answer }> {
  const answer = await answerTo(plan);
  const {
    unfiltered,
    axes: [axis],
  } = plan;
  if (!unfiltered || !axis || investigation.spent) return { plan, answer };
  const leftOut = new Set(unfiltered.candidates.map(({ id }) => id));
  for (const { id } of axis.candidates) leftOut.delete(id);
  const suspects = answer.verdict.changes.flatMap((change) => change.suspects);
  if (!suspects.some((id) => leftOut.has(id))) return { plan, answer };

  const note = `The change could lie in commits that do not touch ${listed(investigation.request.path)}, so those were searched after all.`;
  const wider = { ...plan, axes: [unfiltered], notes: [...plan.notes, note] };
  return { plan: wider, answer: await answerTo(wider) };
}
