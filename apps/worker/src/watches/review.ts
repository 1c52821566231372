import { measuresSuite, required, runsProgram, type ServiceJob, shortName } from "@cubisect/model";
import { readSuites, requestOfRow, type Store, storable } from "@cubisect/store";
import { closePoint, raise } from "./close.ts";
import { newFailure, suspectedShift, suspectedSuiteShift, unsettledShift } from "./detect.ts";
import { type OpenPoint, submitFor } from "./jobs.ts";
import { shiftIn, whyUnsettled } from "./shift.ts";

/** How many earlier points a new one is compared with. */
const REMEMBERED = 1000;

/** Compares a point with those before it, and closes it unless a shift in its metric needs a rerun. */
export async function reviewPoint(store: Store, point: OpenPoint): Promise<void> {
  const { id, watch, candidate: to } = point;
  // A branch's job that failed before its first trial has no commit to compare.
  if (to === null) return closePoint(store, point);
  const request = requestOfRow(watch);
  const earlier = await store.db.point.findMany({
    where: { watchId: watch.id, id: { gte: watch.since, lt: id }, outcome: { in: ["pass", "fail"] } },
    orderBy: { id: "desc" },
    take: REMEMBERED,
  });
  earlier.reverse();

  const isSuite = measuresSuite(request);
  const before =
    unsettledShift(earlier, point) ??
    (isSuite
      ? suspectedSuiteShift(earlier, point, await readSuites(store, watch), request.minChange)
      : suspectedShift(earlier, point, request.minChange));
  if (before) {
    const rerunJobId = await submitFor(store, point, `${before},${to}`, {
      kind: isSuite ? "compare" : "sweep",
      drill: false,
    });
    await store.db.point.updateMany({ where: { id }, data: { rerunJobId, rerunFrom: before } });
    return;
  }
  const from = newFailure(earlier, point);
  if (from) {
    const options = { kind: "bisect", metric: undefined, buildOnly: !runsProgram(request) } as const;
    const jobId =
      from === to
        ? required(point.jobId, "The point's job")
        : await submitFor(store, point, `${from}..${to}`, options);
    const passed = from === to ? "before" : `with ${shortName(from)}`;
    const summary = `It passed ${passed}, and fails with ${shortName(to)}: ${point.reason}`;
    await raise(store, point, jobId, { kind: "failure", from, to, summary, ratio: null });
  }
  await closePoint(store, point);
}

/** Acts on the rerun of a suspected shift. */
export async function reviewRerun(store: Store, point: OpenPoint, job: ServiceJob): Promise<void> {
  const candidate = required(point.candidate, "The point's candidate");
  const shift = shiftIn(job, candidate);
  if (shift) {
    const { from, to } = shift.alert;
    const jobId = await submitFor(store, point, `${from}..${to}`, { kind: "bisect", ...shift.options });
    await raise(store, point, jobId, shift.alert);
  }
  const why = shift ? undefined : whyUnsettled(job);
  if (!why) return closePoint(store, point, { baseline: true });
  const span = `${point.rerunFrom ? `between ${shortName(point.rerunFrom)} and` : "at"} ${shortName(candidate)}`;
  const unsettled = `${point.watch.metric} may have changed ${span}, and the rerun did not settle that: ${why}`;
  await closePoint(store, point, { unsettled: storable(unsettled) });
}
