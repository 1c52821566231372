import {
  type Alert,
  measuresSuite,
  required,
  runsProgram,
  type ServiceJob,
  shortName,
} from "@cubisect/model";
import { readSuites, requestOfRow, type Store, storable } from "@cubisect/store";
import { newFailure, suspectedShift, suspectedSuiteShift } from "./detect.ts";
import { type OpenPoint, submitFor } from "./jobs.ts";
import { shiftIn } from "./shift.ts";

/** How many earlier points a new one is compared with. */
const REMEMBERED = 1000;

/** Compares a point with those before it, and closes it unless a shift in its metric needs a rerun. */
export async function reviewPoint(store: Store, point: OpenPoint): Promise<void> {
  const { id, watch, candidate: to } = point;
  // A branch's job that failed before its first trial has no commit to compare.
  if (to === null) return closePoint(store, point);
  const request = requestOfRow(watch);
  const earlier = await store.db.point.findMany({
    where: { watchId: watch.id, id: { lt: id }, outcome: { in: ["pass", "fail"] } },
    orderBy: { id: "desc" },
    take: REMEMBERED,
  });
  earlier.reverse();

  const isSuite = measuresSuite(request);
  const before = isSuite
    ? suspectedSuiteShift(earlier, point, await readSuites(store, watch.id), request.minChange)
    : suspectedShift(earlier, point, request.minChange);
  if (before) {
    const rerunJobId = await submitFor(store, point, `${before},${to}`, {
      kind: isSuite ? "compare" : "sweep",
      drill: false,
    });
    await store.db.point.updateMany({ where: { id }, data: { rerunJobId } });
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
  const shift = shiftIn(job, required(point.candidate, "The point's candidate"));
  if (shift) {
    const { from, to } = shift.alert;
    const jobId = await submitFor(store, point, `${from}..${to}`, { kind: "bisect", ...shift.options });
    await raise(store, point, jobId, shift.alert);
  }
  // A shift that the rerun saw, and could not settle, is tried again with the next point.
  await closePoint(store, point, { baseline: !job.verdict?.narrowed });
}

export async function closePoint(store: Store, { id }: OpenPoint, data = {}): Promise<void> {
  await store.db.point.updateMany({ where: { id, open: true }, data: { ...data, open: null } });
}

async function raise(
  store: Store,
  { id: pointId, watch }: OpenPoint,
  jobId: string,
  alert: Pick<Alert, "kind" | "from" | "to" | "summary" | "ratio">,
): Promise<void> {
  const row = { ...alert, summary: storable(alert.summary), watchId: watch.id, pointId, jobId };
  const { count } = await store.db.alert.createMany({
    data: { ...row, deliverAt: new Date() },
    skipDuplicates: true,
  });
  if (count > 0) store.log.info({ watch: watch.name, jobId }, "alert raised");
}
