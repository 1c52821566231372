import {
  type ChangeFinding,
  type Conclusion,
  type DetectedChange,
  findingOf,
  type Level,
  type Selection,
} from "@cubisect/model";
import { bisect } from "../bisect/bisect.ts";
import { check } from "../check.ts";
import type { Scope } from "../driver/range.ts";
import type { Target } from "../failure/criterion.ts";
import type { Investigation } from "../investigation.ts";
import { bisectMetric } from "../metric/bisect.ts";
import { compareWithSides } from "../metric/compare.ts";

/** What a level of the drill-down takes: a change, and the means to run more trials. */
export interface DrillContext {
  investigation: Investigation;
  change: DetectedChange;
  /** The failure that tells the change's sides apart. A metric has none. */
  target?: Target;
}

/** A sentence for the verdict's notes, such as why a level found nothing. */
export interface Note {
  kind: "note";
  text: string;
}

/** What a level gives. It yields each finding as soon as it is known, so that the user sees it at once. */
export type DrillResults<Return = void> = AsyncGenerator<ChangeFinding | Note, Return>;

/** The side of a change that an environment behaves like. It is undefined once the job's budget is spent. */
export type Side = "old" | "new" | "neither" | undefined;

export function note(text: string): Note {
  return { kind: "note", text };
}

/** Tests an environment until its side is known. `candidate` is the name that its trials are shown under. */
export async function sideOf(
  { investigation, change, target }: DrillContext,
  level: Level,
  candidate: string,
  selection: Selection,
): Promise<Side> {
  if (!target) {
    const likeness = await compareWithSides(investigation, change, { level, candidate, selection });
    return likeness === "untestable" ? "neither" : likeness;
  }
  const rate = findingOf(change, "rate");
  const { outcome } = (await check(investigation, { level, candidate, selection, target, rate })) ?? {};
  if (outcome !== "pass" && outcome !== "fail") return outcome && "neither";
  return (outcome === "fail") === (change.kind === "regression") ? "new" : "old";
}

/** Looks for the same failure, or for steps in the same metric, along another axis. */
export async function searchAgain(
  { investigation, target }: DrillContext,
  question: Scope,
): Promise<Conclusion> {
  const search = target
    ? bisect(investigation, { ...question, target })
    : bisectMetric(investigation, question);
  return (await search).verdict;
}
