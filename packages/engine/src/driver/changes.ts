import type { DetectedChange } from "@cubisect/model";
import type { Subject } from "../order.ts";

export type ChangeLocation = Pick<DetectedChange, "from" | "to" | "suspects" | "sides">;

export function changeBetween(from: Subject, to: Subject, suspects: string[]): ChangeLocation {
  const sides = { from: from.selection, to: to.selection };
  return { from: from.candidate, to: to.candidate, suspects, sides };
}

/** A verdict with changes is a regression if any of them is. */
export function overallKind(changes: DetectedChange[]): DetectedChange["kind"] {
  return changes.some(({ kind }) => kind === "regression") ? "regression" : "fix";
}
