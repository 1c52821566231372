import { type Comparison, type Conclusion, type JobRequest, sizeOfChange } from "@cubisect/model";
import { formatPercent, formatRatio, listed, plural, sentence } from "@cubisect/wording";
import { greatest, max } from "d3-array";
import { inconclusive } from "../wording.ts";
import type { Judged } from "./benchmarks.ts";
import type { Sides } from "./sides.ts";

/** `stopped` says why no more samples could be had. */
export function verdictOf(
  request: JobRequest,
  sides: Sides,
  benchmarks: Judged[],
  stopped?: string,
): Conclusion {
  const comparisons = benchmarks.map(({ comparison }) => comparison);
  const { failure, rounds } = sides;
  if (failure) {
    const [good, bad] = failure.kind === "regression" ? [sides.old, sides.new] : [sides.new, sides.old];
    const summary = sentence(
      `It runs with ${good.name}, and fails with ${bad.name}: ${failure.failure.message}`,
    );
    return { ...failure, summary, changes: [], comparisons, notes: [] };
  }
  if (benchmarks.length === 0) {
    const failed = sides.new.failed[0] ?? sides.old.failed[0];
    return inconclusive(
      failed
        ? `It fails before it gives any benchmark: ${failed.reason}`
        : `Nothing was measured before ${stopped}`,
    );
  }

  const ofKind = (kind: Comparison["kind"]) =>
    benchmarks.filter(({ comparison }) => comparison.kind === kind);
  const [worse, better, same] = [ofKind("regression"), ofKind("fix"), ofKind("no-change")];
  const unsure = ofKind("inconclusive").filter(({ missingFrom }) => !missingFrom);
  const [added = [], gone = []] = ["old", "new"].map((side) =>
    benchmarks.filter(({ missingFrom }) => missingFrom === side),
  );
  const ruledOut = Math.max(request.minChange, max(same, (one) => one.ruledOut) ?? 0);
  const mayCrash = sides.new.failed.length > 0 && sides.old.failed.length === 0;
  const clauses = [
    worse.length > 0 && `${worse.length} got worse (${mostMoved(worse)})`,
    better.length > 0 && `${better.length} got better (${mostMoved(better)})`,
    gone.length > 0 && `${gone.length} disappeared (${firstOf(gone)})`,
    added.length > 0 && `${added.length} appeared`,
    unsure.length > 0 && `${unsure.length} could not be settled (${firstOf(unsure)})`,
    same.length > 0 && `${same.length} did not change by ${formatPercent(ruledOut)} or more`,
  ].filter((clause) => clause !== false);
  const crashes = mayCrash ? `. Only ${sides.new.shortName} had runs that failed` : "";
  const summary = sentence(
    `From ${sides.old.name} to ${sides.new.shortName}, of ${plural(benchmarks.length, "benchmark")}, ${listed(clauses)}${crashes}`,
  );

  const isOpen = unsure.length + gone.length > 0 || mayCrash || added.length === benchmarks.length;
  const kind =
    worse.length > 0 ? "regression" : isOpen ? "inconclusive" : better.length > 0 ? "fix" : "no-change";
  const notes = [sides.old, sides.new].flatMap(({ shortName, failed: [first, ...rest] }) =>
    first
      ? sentence(
          `${shortName} failed in ${rest.length + 1} of ${plural(rounds.length, "run")}: ${first.reason}`,
        )
      : [],
  );
  if (stopped && unsure.length > 0)
    notes.push(`The comparison ended after ${plural(rounds.length, "round")}, because ${stopped}.`);
  return { kind, summary, changes: [], comparisons, ...(kind === "no-change" && { ruledOut }), notes };
}

/** "most of all sort, +7.1%". */
function mostMoved(benchmarks: Judged[]): string {
  const most = greatest(
    benchmarks.map(({ comparison }) => comparison),
    sizeOfChange,
  );
  const size = most?.ratio ? `, ${formatRatio(most.ratio)}` : "";
  return `${benchmarks.length > 1 ? "most of all " : ""}${most?.metric}${size}`;
}

function firstOf(benchmarks: Judged[]): string {
  return `${benchmarks.length > 1 ? "such as " : ""}${benchmarks[0]?.comparison.metric}`;
}
