import type { Axis, Conclusion } from "@cubisect/model";
import { mainPath } from "@cubisect/search";
import { counted } from "@cubisect/wording";
import { historyOf } from "../driver/groups.ts";
import { type Scope, SearchRange } from "../driver/range.ts";
import { search } from "../driver/search.ts";
import type { Answer } from "../failure/criterion.ts";
import type { Investigation } from "../investigation.ts";
import { MetricQuestion } from "./question.ts";
import { Sampler } from "./sampler.ts";
import { verdictOf } from "./verdict.ts";

/** How many candidates are searched where a range has no old end. */
const OPEN_RANGE = 64;

/** Finds every step in the request's metric along one axis. */
export async function bisectMetric(investigation: Investigation, scope: Scope): Promise<Answer> {
  return { verdict: await findSteps(investigation, scope) };
}

/** A sweep passes in the samples that it has taken of every candidate, and a limit on their number. */
export async function findSteps(
  investigation: Investigation,
  scope: Scope,
  sweep?: { sampler: Sampler; mostSamples: number },
): Promise<Conclusion> {
  const { axis, notes } = withOldEnd(scope.axis);
  const range = await SearchRange.open(investigation, { ...scope, axis });
  if (sweep) range.stopSkipping();
  const sampler = sweep?.sampler ?? new Sampler(investigation, (position) => range.subjectAt(position));
  const question = new MetricQuestion(range, sampler, sweep);
  sampler.stopFor((await search(range, question)).spent);
  const verdict = verdictOf(range, sampler, question.state());
  return { ...verdict, notes: [...verdict.notes, ...notes] };
}

/** Gives an open range an old end, because a metric has no passing candidate to walk back to. */
function withOldEnd(axis: Axis): { axis: Axis; notes: string[] } {
  if (axis.oldEnd !== undefined) return { axis, notes: [] };
  const path = mainPath(historyOf(axis), undefined, axis.candidates.length - 1).slice(-OPEN_RANGE);
  const note = `Only the last ${counted(axis, path.length)} were searched. Give an old end to go further back.`;
  return { axis: { ...axis, oldEnd: path[0] }, notes: path.length < axis.candidates.length ? [note] : [] };
}
