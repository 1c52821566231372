import { type Budgets, hasEnded, resumedRequest, Verdict } from "@cubisect/model";
import { requestOfRow } from "./columns.ts";
import { HttpError } from "./http-error.ts";
import { offerJobs } from "./job-queue.ts";
import { enforcePolicy } from "./policy.ts";
import type { Store } from "./store.ts";
import { requireRoomInQueue } from "./submit.ts";

/** Queues a job that has ended, to go on from its stored trials. One that has nothing left to do stays as it is. */
export async function resumeJob(store: Store, id: string, budgets: Budgets): Promise<void> {
  const row = await store.db.job.findUniqueOrThrow({
    where: { id },
    omit: { verdict: true, searches: true },
  });
  if (!hasEnded(row.state)) {
    if (budgets.maxTrials === undefined && budgets.maxTime === undefined) return;
    throw new HttpError(409, `Job ${id} is still ${row.state}. To change its budgets, cancel it first.`);
  }
  const verdict = row.verdictKind ? { kind: Verdict.shape.kind.parse(row.verdictKind) } : null;
  const stopped = { ...row, request: requestOfRow(row), verdict };
  const request = resumedRequest(stopped, budgets, store.policy.maxTrials);
  if (!request) return;
  if (row.originKind === "watch")
    throw new HttpError(409, `Job ${id} belongs to a watch, which has taken its result. Submit it again.`);
  if (row.outputExpired)
    throw new HttpError(
      409,
      `The output of job ${id} has expired, so its trials cannot be used. Submit it again.`,
    );
  enforcePolicy(request, store.policy);

  await store.db.$transaction(async (db) => {
    await db.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('cubisect submissions'))`;
    await requireRoomInQueue(db, row.submitter, store.policy.maxQueued);
    // Of two calls at once, only one finds the attempt that it read.
    await db.job.updateMany({
      where: { id, attempt: row.attempt },
      data: {
        state: "queued",
        request: JSON.stringify(request),
        attempt: { increment: 1 },
        crashes: 0,
        workerId: null,
        error: null,
        finishedAt: null,
        expectedEnd: null,
      },
    });
  });
  store.log.info({ jobId: id }, "job resumed");
  store.bus.announce(id);
  // If this fails, the maintenance loop queues the job within a second.
  offerJobs(store).catch(() => {});
}
