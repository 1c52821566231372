import type { Benchmark } from "@cubisect/model";
import { changePoint } from "@cubisect/search";
import type { PointRow } from "@cubisect/store";

type Seen = Pick<PointRow, "candidate" | "outcome" | "failure" | "value" | "series" | "baseline">;

/**
 * If the latest point fails in a new way, returns the candidate to bisect from (the point's own, if no other has
 * passed). A failure is not new if it has occurred since the last pass, or before with a candidate that has passed since.
 */
export function newFailure(earlier: Seen[], latest: Seen): string | undefined {
  const lastPass = earlier.findLastIndex(({ outcome }) => outcome === "pass");
  const isFlaky = earlier[lastPass]?.candidate === latest.candidate;
  const known = earlier.some(
    ({ failure, candidate }, at) =>
      failure === latest.failure && (at > lastPass || (isFlaky && candidate === latest.candidate)),
  );
  if (latest.outcome !== "fail" || lastPass < 0 || known) return undefined;
  const passed = earlier.findLast(
    ({ outcome, candidate }) => outcome === "pass" && candidate !== latest.candidate,
  );
  return (passed ?? latest).candidate ?? undefined;
}

/** If an earlier rerun settled nothing, returns the candidate that is still to be compared with the latest point's. */
export function unsettledShift(
  earlier: (Seen & Pick<PointRow, "rerunFrom">)[],
  latest: Seen,
): string | undefined {
  const last = earlier.findLast(({ baseline, rerunFrom }) => baseline || rerunFrom);
  const from = last?.baseline ? undefined : last?.rerunFrom;
  return from && from !== latest.candidate && latest.outcome === "pass" ? from : undefined;
}

/** If the metric may have shifted, returns the earlier candidate to rerun beside the latest one. */
export function suspectedShift(
  earlier: Seen[],
  latest: Seen,
  minChange: number,
  suiteSize = 1,
): string | undefined {
  if (latest.value === null) return undefined;
  const valued = [...earlier, latest].filter(({ value }) => value !== null);
  const baseline = valued.findLastIndex((point) => point.baseline);
  const since = valued.slice(Math.max(0, baseline));
  const isComparable = (point: Seen) => point.series === latest.series;
  const series = valued.filter(isComparable);
  const recent = since.filter(isComparable);
  const otherIn = (points: Seen[]) =>
    points.findLast(({ candidate }) => candidate !== latest.candidate)?.candidate ?? undefined;
  // The first point on new hardware always gets a rerun, or a real step could pass for a change of machine.
  if (recent.length === 1) return otherIn(since);

  const start = series.length - recent.length;
  const values = series.flatMap(({ value }) => value ?? []);
  const lastOld = changePoint(values, start, minChange, suiteSize);
  return lastOld === undefined ? undefined : otherIn(series.slice(start, lastOld + 1));
}

/** The oldest candidate that any benchmark of a suite asks to rerun. `suites` has each point's benchmarks by its id. */
export function suspectedSuiteShift(
  earlier: (Seen & { id: number })[],
  latest: Seen & { id: number },
  suites: Map<number, Map<string, Benchmark>>,
  minChange: number,
): string | undefined {
  const measured = earlier.filter(({ id }) => suites.has(id));
  const names = [...(suites.get(latest.id)?.keys() ?? [])];
  const asked = names.map((name) => {
    const valued = (point: typeof latest) => ({
      ...point,
      value: suites.get(point.id)?.get(name)?.value ?? null,
    });
    return suspectedShift(measured.map(valued), valued(latest), minChange, names.length);
  });
  return (
    measured.find(({ candidate }) => candidate !== null && asked.includes(candidate))?.candidate ?? undefined
  );
}
