import { type Benchmark, type Comparison, isRate, type JobRequest, type Trial } from "@cubisect/model";
import { type Difference, differenceOf } from "@cubisect/search";
import { rounded } from "../metric/changes.ts";
import { precisionOf, suiteIn } from "../metric/reading.ts";
import type { Sides } from "./sides.ts";

export interface Judged {
  comparison: Comparison;
  /** More rounds may settle it. */
  isOpen: boolean;
  /** The side that never gave it. */
  missingFrom?: "old" | "new";
  ruledOut?: number;
}

/** Every benchmark that either side has given, in the order in which they were first seen. */
export function judgeBenchmarks(request: JobRequest, sides: Sides, isLast: boolean): Judged[] {
  const read = ({ observation }: Trial) => suiteIn(request, observation);
  const rounds = sides.rounds.map(([old, now]) => ({ old: read(old), new: read(now) }));
  const seen = new Map<string, Benchmark>(rounds.flatMap((round) => [...round.old, ...round.new]));
  const settings = { ...precisionOf(request), confidence: request.confidence, size: seen.size, isLast };

  return [...seen].map(([metric, { unit }]): Judged => {
    const missingFrom = (["old", "new"] as const).find(
      (side) => !rounds.some((round) => round[side].has(metric)),
    );
    const values = rounds.flatMap((round): [number, number][] => {
      const [from, to] = [round.old.get(metric), round.new.get(metric)];
      return from && to ? [[from.value, to.value]] : [];
    });
    const unmeasured = { metric, ratio: null, interval: null, unit, samples: values.length };
    if (missingFrom)
      return { comparison: { ...unmeasured, ...whyMissing(sides, missingFrom) }, isOpen: false, missingFrom };
    if (values.length === 0) {
      const reason = "The two sides never gave it in the same round.";
      return { comparison: { ...unmeasured, kind: "inconclusive", reason }, isOpen: false };
    }

    const difference = differenceOf(values, settings);
    const higherIsBetter = request.higherIsBetter || isRate(unit);
    return {
      comparison: { ...unmeasured, kind: kindOf(difference, higherIsBetter), ...sizeOf(difference) },
      isOpen: difference.kind === "unsure" && 2 * values.length >= rounds.length,
      ruledOut: difference.ruledOut,
    };
  });
}

function whyMissing(sides: Sides, side: "old" | "new"): Pick<Comparison, "kind" | "reason"> {
  const { shortName, failed } = sides[side];
  return sides.failure && failed.length > 0
    ? { kind: sides.failure.kind, reason: `${shortName} fails without giving it.` }
    : { kind: "inconclusive", reason: `${shortName} does not give it.` };
}

function kindOf({ kind }: Difference, higherIsBetter: boolean): Comparison["kind"] {
  if (kind === "same") return "no-change";
  if (kind !== "higher" && kind !== "lower") return "inconclusive";
  return (kind === "higher") === higherIsBetter ? "fix" : "regression";
}

function sizeOf({ levels, interval }: Difference): Pick<Comparison, "levels" | "ratio" | "interval"> {
  const [from, to] = [rounded(levels.from), rounded(levels.to)];
  // A rise from -10 to -5 would read as a fall of 50%.
  if (from <= 0) return { levels: { from, to }, ratio: to === from ? 1 : null, interval: null };
  const [a, b] = [rounded(interval[0] / from), rounded(interval[1] / from)];
  return {
    levels: { from, to },
    ratio: rounded(to / from),
    interval: Number.isFinite(a - b) ? [Math.min(a, b), Math.max(a, b)] : null,
  };
}
