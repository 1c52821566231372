import { randomBytes } from "node:crypto";
import type { JobRequest, Origin } from "@cubisect/model";
import { keywords, requestColumns, requestOfRow } from "./columns.ts";
import type { Prisma } from "./generated/client.ts";
import { HttpError } from "./http-error.ts";
import { offerJobs } from "./job-queue.ts";
import { enforcePolicy } from "./policy.ts";
import type { Store } from "./store.ts";
import { withdrawTasks } from "./tasks.ts";

export interface Submission {
  request: JobRequest;
  /** The unit of fair scheduling: a token's name, or a name such as `github:OWNER/REPO`. */
  submitter: string;
  origin: Origin;
  /** The same key from the same submitter gives the same job. */
  idempotencyKey?: string;
}

/** The whole queue holds this many times one submitter's limit. */
const FULL_SUBMITTERS = 5;

/** Stores a job and returns its id. Once stored, the job survives the crash of any process. */
export async function submitJob(store: Store, submission: Submission): Promise<string> {
  const { request, submitter, origin, idempotencyKey } = submission;
  enforcePolicy(request, store.policy);
  const columns = requestColumns(request);
  const document = JSON.stringify(request);
  const fresh = randomBytes(6).toString("hex");

  const id = await store.db.$transaction(async (db) => {
    await db.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('cubisect submissions'))`;
    const earlier =
      idempotencyKey &&
      (await db.job.findUnique({
        where: { submitter_idempotencyKey: { submitter, idempotencyKey } },
        select: { id: true, request: true },
      }));
    if (earlier) {
      // A request that an older release stored lacks the defaults of newer options until it is read.
      if (JSON.stringify(requestOfRow(earlier)) === document) return earlier.id;
      throw new HttpError(
        422,
        `That Idempotency-Key was used for job ${earlier.id}, which differs. Use a new key.`,
      );
    }
    await requireRoomInQueue(db, submitter, store.policy.maxQueued);
    await db.job.createMany({
      data: {
        ...columns,
        id: fresh,
        kind: request.kind,
        request: document,
        submitter,
        idempotencyKey,
        originKind: origin.kind,
        origin: JSON.stringify(origin),
        keywords: keywords([fresh, origin.label]) + columns.keywords,
      },
    });
    return fresh;
  });

  if (id === fresh) {
    store.log.info({ jobId: id, submitter }, "job submitted");
    store.bus.announce(id);
    // If this fails, the maintenance loop queues the job within a second.
    offerJobs(store).catch(() => {});
  }
  return id;
}

export async function requireRoomInQueue(db: Prisma.TransactionClient, submitter: string, limit: number) {
  const queued = await db.job.groupBy({ by: ["submitter"], where: { state: "queued" }, _count: true });
  if (queued.some((group) => group.submitter === submitter && group._count >= limit)) {
    throw new HttpError(
      429,
      `You have ${limit} jobs queued, which is the limit. Wait for some, or cancel some.`,
    );
  }
  if (queued.reduce((sum, group) => sum + group._count, 0) >= limit * FULL_SUBMITTERS) {
    throw new HttpError(429, `The queue is full, with ${limit * FULL_SUBMITTERS} jobs. Try again later.`);
  }
}

/** Ends a job and stops its trials. A job that has ended stays as it is. */
export async function cancelJob(store: Store, id: string): Promise<void> {
  const [cancelled] = await store.db.job.updateManyAndReturn({
    where: { id, state: { in: ["queued", "running"] } },
    data: { state: "cancelled", finishedAt: new Date(), waiting: null },
    select: { workerId: true },
  });
  if (!cancelled) return;
  store.log.info({ jobId: id }, "job cancelled");
  store.bus.announce(id);
  if (cancelled.workerId) store.bus.publish(`worker:${cancelled.workerId}`, "withdrawn");
  await withdrawTasks(store, { jobId: id });
}
