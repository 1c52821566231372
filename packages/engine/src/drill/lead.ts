import type { Axis, Change, Level, Selection, Verdict } from "@cubisect/model";
import { bisect } from "../bisect/bisect.ts";
import { check } from "../check.ts";
import type { Target } from "../failure/criterion.ts";
import type { Investigation } from "../investigation.ts";
import { bisectMetric } from "../metric/bisect.ts";
import { compareWithSides } from "../metric/compare.ts";

export type Sided = Change & Required<Pick<Change, "sides">>;

/** Which side of a change an environment behaves like. Nothing: the job's budget is spent. */
export type Side = "old" | "new" | "neither" | undefined;

/** A change that is being followed down. */
export interface Lead {
  investigation: Investigation;
  change: Sided;
  /** Absent for a metric. */
  target?: Target;
  /** Adds to what is known of the change, and shows it. */
  found(facts: Partial<Change>): void;
  note(sentence: string): void;
}

export function isSided(change: Change | undefined): change is Sided {
  return change?.sides !== undefined;
}

export async function sideOf(
  lead: Lead,
  level: Level,
  candidate: string,
  selection: Selection,
): Promise<Side> {
  const { investigation, change, target } = lead;
  if (!target) {
    const likeness = await compareWithSides(investigation, change, { level, candidate, selection });
    return likeness === "untestable" ? "neither" : likeness;
  }
  const { outcome } =
    (await check(investigation, { level, candidate, selection, target, rate: change.rate })) ?? {};
  if (outcome !== "pass" && outcome !== "fail") return outcome && "neither";
  return (outcome === "fail") === (change.kind === "regression") ? "new" : "old";
}

/** Looks for the same change among commits. */
export async function searchCommits(
  { investigation, target }: Lead,
  axis: Axis,
  pins: Selection,
): Promise<Verdict> {
  const question = { axis, pins, level: "commit" } as const;
  return (
    await (target ? bisect(investigation, { ...question, target }) : bisectMetric(investigation, question))
  ).verdict;
}
