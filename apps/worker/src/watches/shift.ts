import {
  type Alert,
  isRate,
  type Job,
  type JobRequest,
  optionsMeasuring,
  required,
  shortName,
  sizeOfChange,
} from "@cubisect/model";
import { greatest } from "d3-array";

/** An alert's summary names this many benchmarks. */
const MOST_NAMED = 5;

/** A shift that a rerun has confirmed, and the options that bisect it. */
export interface Shift {
  alert: Pick<Alert, "kind" | "from" | "to" | "summary" | "ratio">;
  options: Partial<JobRequest>;
}

/** Benchmarks that stepped together are one shift. The one that got most worse, or else most better, stands for all. */
export function shiftIn({ state, verdict, request, trials }: Job, to: string): Shift | undefined {
  const older = trials.find(({ candidate, outcome }) => candidate !== to && outcome === "pass");
  const from = verdict?.changes[0]?.from ?? older?.candidate;
  if (state !== "done" || !verdict || !from) return undefined;
  const metric = required(request.metric, "The rerun's metric");
  const all =
    verdict.comparisons ??
    verdict.changes.map(({ kind, ratio = null, unit }) => ({ kind, ratio, unit, metric }));
  const moved = all.filter(({ kind }) => kind === "regression" || kind === "fix");
  const kind = moved.some((one) => one.kind === "regression") ? "regression" : "fix";
  const alike = moved.filter((one) => one.kind === kind);
  const most = greatest(alike, sizeOfChange);
  if (!most) return undefined;

  const { ratio } = most;
  const size = ratio === null ? "" : ` by ${Number(Math.abs(100 * (ratio - 1)).toPrecision(3))}%`;
  const way = kind === "regression" ? "worse" : "better";
  const others = alike.filter((one) => one !== most).map((one) => one.metric);
  const more = others.length > MOST_NAMED ? ` and ${others.length - MOST_NAMED} more` : "";
  const also = others.length > 0 ? ` So did ${others.slice(0, MOST_NAMED).join(", ")}${more}.` : "";
  const summary = `${most.metric} got ${way}${size} between ${shortName(from)} and ${shortName(to)}.${also}`;
  const alert = { kind, from, to, summary, ratio } as const;
  if (!verdict.comparisons || !older) return { alert, options: {} };
  const higherIsBetter = request.higherIsBetter || isRate(most.unit);
  return { alert, options: { ...optionsMeasuring(most.metric, older.observation), higherIsBetter } };
}

/** Why a rerun that confirmed no shift has not ruled one out either, if it has not. */
export function whyUnsettled({ state, verdict, error, request }: Job): string | undefined {
  if (state !== "done" || !verdict) return error ?? "It was cancelled.";
  const seemsToMove = (ratio: number | null) => ratio !== null && Math.abs(ratio - 1) >= request.minChange;
  const { comparisons, matrix, kind, ruledOut = 0, summary } = verdict;
  if (comparisons) {
    // A benchmark that came or went has no ratio, and no rerun would give it one.
    const open = comparisons.filter((one) => one.kind === "inconclusive");
    return open.length === comparisons.length || open.some(({ ratio }) => seemsToMove(ratio))
      ? summary
      : undefined;
  }
  const [old, now] = matrix?.cells.map(({ value }) => value) ?? [];
  const isTooNoisy = ruledOut > request.minChange && seemsToMove(old && now ? now / old : null);
  return kind === "no-change" && !isTooNoisy ? undefined : summary;
}
