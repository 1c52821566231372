import { type Comparison, sizeOfChange } from "@cubisect/model";
import type { ComparisonRow } from "./document.ts";
import { formatMetric, formatRatio } from "./figures.ts";

const RESULTS: Record<Comparison["kind"], string> = {
  regression: "worse",
  fix: "better",
  inconclusive: "unsure",
  "no-change": "no change",
};

export const COMPARISON_COLUMNS = ["Benchmark", "Old", "New", "Change", "95% interval", "Result"];

/** What changed comes first, the largest change on top. The rest keep the suite's own order. */
export function comparisonRows(comparisons: Comparison[]): ComparisonRow[] {
  const rankOf = ({ kind }: Comparison) => Object.keys(RESULTS).indexOf(kind);
  const sizeOf = (one: Comparison) =>
    one.kind === "regression" || one.kind === "fix" ? sizeOfChange(one) : 0;
  return comparisons
    .toSorted((a, b) => rankOf(a) - rankOf(b) || sizeOf(b) - sizeOf(a))
    .map(({ metric, kind, levels, unit, ratio, interval, reason }) => ({
      kind,
      metric,
      figures: [
        ...[levels?.from, levels?.to].map((value) =>
          value === undefined ? "" : formatMetric(value, metric, unit),
        ),
        ratio === null ? "" : formatRatio(ratio),
        interval && interval[0] < interval[1] ? interval.map(formatRatio).join(" to ") : "",
      ],
      result: reason ?? RESULTS[kind],
    }));
}
