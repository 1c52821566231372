import { type Axis, type Plan, required, suspectsAt } from "@cubisect/model";
import { range } from "d3-array";
import { bisect } from "../bisect/bisect.ts";
import type { Answer } from "../failure/criterion.ts";
import type { Investigation } from "../investigation.ts";
import { bisectMetric } from "../metric/bisect.ts";

/** Learns how the two sides differ on the original, as a bisection of only those two would. */
export function compareSides(investigation: Investigation, { axes, pins }: Plan): Promise<Answer> {
  const axis = endsOf(required(axes[0], "The axis of a reduction"));
  return (investigation.request.metric ? bisectMetric : bisect)(investigation, { axis, pins, level: "axis" });
}

function endsOf(axis: Axis): Axis {
  const { kind, name, candidates, oldEnd = 0 } = axis;
  if (candidates.length === 2) return axis;
  const [old, newer] = [
    required(candidates[oldEnd], "The old side"),
    required(candidates.at(-1), "The new side"),
  ];
  const leftOut = suspectsAt(axis, range(oldEnd + 1, candidates.length)).filter((id) => id !== newer.id);
  return { kind, name, oldEnd: 0, candidates: [{ id: old.id }, { id: newer.id, leftOut }] };
}
