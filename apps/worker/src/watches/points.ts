import { branchOf, InputError, measuresSuite, type ServiceJob, suiteReader } from "@cubisect/model";
import {
  askVersions,
  type Hardware,
  HttpError,
  type PointRow,
  requestOfRow,
  type Store,
  saveSuite,
  storable,
} from "@cubisect/store";
import { type OpenPoint, submitFor } from "./jobs.ts";

/** After a release could not be tested, the watch uses the one before it for this many points. */
const RETRY_AFTER = 10;

export const CANCELLED = "Its job was cancelled.";

/** Starts the job that runs the newest candidate. For a branch, the job itself finds the newest commit. */
export async function startPoint(store: Store, point: OpenPoint): Promise<void> {
  const { id, watch } = point;
  if (!point.candidate && !branchOf(watch.follow)) {
    const [versions, recent] = await Promise.all([
      askVersions(store, { source: watch.follow, registry: requestOfRow(watch).registry }).catch((error) => {
        // The job is refused in the same words, and gives the point and any alert something to link to.
        if (error instanceof InputError && !(error instanceof HttpError)) return [];
        throw error;
      }),
      store.db.point.findMany({
        where: { watchId: watch.id, id: { gte: watch.since }, open: null },
        orderBy: { id: "desc" },
        take: RETRY_AFTER,
      }),
    ]);
    const candidate = nextRelease(versions, recent);
    await store.db.point.updateMany({ where: { id, candidate: null }, data: { candidate } });
  }
  const { candidate } = await store.db.point.findUniqueOrThrow({ where: { id } });
  const jobId = await submitFor(store, point, candidate ?? undefined, { kind: "run" });
  await store.db.point.updateMany({ where: { id }, data: { jobId } });
}

/** The newest release that may work here: one may be listed and not install, or need a newer driver. */
export function nextRelease(
  versions: string[],
  recent: Pick<PointRow, "candidate" | "outcome">[],
): string | undefined {
  const hopeful = versions.findLast((version) => {
    const own = recent.filter(({ candidate }) => candidate === version);
    return own.length === 0 || own.some(({ outcome }) => outcome !== "untestable");
  });
  return hopeful ?? versions.at(-1);
}

/** Copies into a point what its job found. */
export async function recordPoint(store: Store, point: OpenPoint, job: ServiceJob): Promise<OpenPoint> {
  const { hardware } = await store.db.job.findUniqueOrThrow({
    where: { id: job.id },
    select: { hardware: true },
  });
  const { bound }: Hardware = JSON.parse(hardware);
  const verdict = job.state === "done" ? job.verdict : null;
  const { value, unit, interval } = verdict?.matrix?.cells[0] ?? {};
  const failure = verdict?.kind === "always-fails" ? verdict.failure : undefined;
  const outcome = verdict?.kind === "never-fails" ? "pass" : failure ? "fail" : "untestable";
  const reason = failure?.message ?? verdict?.summary ?? job.error ?? CANCELLED;
  const [trial] = job.trials;
  const suite =
    outcome === "pass" && measuresSuite(job.request) && trial && suiteReader(job.request)(trial.observation);
  if (suite) await saveSuite(store, point.id, suite);
  const recorded = await store.db.point.update({
    where: { id: point.id },
    data: {
      candidate: point.candidate ?? trial?.order.selection.commit,
      outcome,
      reason: outcome === "pass" ? null : storable(reason),
      failure: failure && storable(`${failure.stage} ${failure.kind}`),
      value,
      unit,
      low: interval?.[0],
      high: interval?.[1],
      series: value === undefined && !suite ? null : bound?.[0]?.name,
    },
  });
  return { ...recorded, watch: point.watch };
}
