import type { Gpu, Lab, Order, SharedSteps, TrialResult } from "@cubisect/model";
import { storable } from "./columns.ts";
import type { Job, Prisma } from "./generated/client.ts";
import type { Store } from "./store.ts";

// A task's row says who holds it and what came of it. The queues in task-queues.ts can be made again from the rows.

/** A lab's methods other than `trial`. They are quick, or mostly wait, and so take none of a worker's slots. */
export type LabQuery = Exclude<keyof Lab, "parallel" | "trial">;

export type LabCall = (
  | { method: "trial"; order: Order; shared?: SharedSteps }
  /** Fetch and build for a trial that will run on that GPU of another worker. */
  | { method: "prepare"; order: Order; gpu: Gpu }
  | { method: LabQuery; args: unknown[] }
) & { arch?: string };

export const needsSlot = (call: LabCall) => "order" in call;

/** The worker and hardware that ran a trial. */
export interface TrialLocation {
  workerId: string;
  host: string;
  platform: string;
  /** The first of the GPUs that the trial was allowed to use. */
  gpu?: Gpu;
}

export type TaskReply =
  | { kind: "answer"; value?: unknown; workerId: string }
  | { kind: "trial"; result: TrialResult; site: TrialLocation }
  | { kind: "prepared"; shared: SharedSteps }
  /** The user's mistake, which no retry will cure. */
  | { kind: "refused"; message: string }
  /** A failure of the worker or its machine, which a retry may cure. */
  | { kind: "trouble"; message: string; diskFull?: boolean };

/** The workers that may take a task, and the GPUs that they may use for it. */
export interface TaskRoute {
  workers: string[];
  gpus: string[];
}

export interface OpenTask {
  id: string;
  jobId: string;
  submitter: string;
  /** How many workers have died under the task's job since its last trial. */
  crashes: number;
  workers: string[];
  needsSlot: boolean;
  /** The worker that holds it, or for whose free slot it has just been released. */
  workerId: string | null;
}

/** A task as its worker gets it. */
export interface Assignment {
  id: string;
  jobId: string;
  call: LabCall;
  gpus: string[];
}

/** A task that nobody has taken this long after its release is released again: Redis or the worker may be gone. */
const RELEASE_SECONDS = 2;

export async function postTask(
  store: Store,
  lease: Pick<Job, "id" | "attempt">,
  task: { id: string; label: string; call: LabCall } & TaskRoute,
) {
  const { id: jobId, attempt } = lease;
  const columns = { label: storable(task.label), call: JSON.stringify(task.call) };
  await store.db.task.createMany({
    data: { ...task, ...columns, jobId, attempt, needsSlot: needsSlot(task.call) },
    skipDuplicates: true,
  });
}

export async function rerouteTask(store: Store, id: string, route: TaskRoute): Promise<void> {
  await store.db.task.updateMany({ where: { id }, data: { ...route, releasedAt: null } });
}

/** Deletes tasks, which stops those that are under way. */
export async function withdrawTasks(store: Store, where: Prisma.TaskWhereInput): Promise<void> {
  const underWay = await store.db.task.findMany({
    where: { ...where, workerId: { not: null }, reply: null },
    select: { workerId: true },
  });
  await store.db.task.deleteMany({ where });
  for (const { workerId } of underWay) store.bus.publish(`worker:${workerId}`, "withdrawn");
}

/** The tasks that have no reply, oldest first. With a worker, those that wait for others are left out. */
export function readTasks(store: Store, workerId?: string): Promise<OpenTask[]> {
  return store.db.$queryRaw`
    SELECT task.id, "jobId", submitter, crashes, workers, "needsSlot", coalesce(
      task."workerId",
      CASE WHEN "releasedAt" > now() - make_interval(secs => ${RELEASE_SECONDS}) THEN "releasedFor" END
    ) AS "workerId"
    FROM "Task" task JOIN "Job" job ON job.id = "jobId" AND job.attempt = task.attempt AND state = 'running'
    WHERE reply IS NULL AND (${workerId === undefined} OR task."workerId" IS NOT NULL OR ${workerId} = ANY(workers))
    ORDER BY task."createdAt"`;
}

/** Notes for whom each task is released. Returns those that no other coordinator has just released. */
export async function markReleased(store: Store, releases: { taskId: string; workerId: string }[]) {
  const rows = await store.db.$queryRaw<{ id: string }[]>`
    UPDATE "Task" task SET "releasedFor" = worker, "releasedAt" = now()
    FROM unnest(${releases.map(({ taskId }) => taskId)}::text[], ${releases.map(({ workerId }) => workerId)}::text[])
      AS release(id, worker)
    WHERE task.id = release.id AND "workerId" IS NULL
      AND ("releasedAt" IS NULL OR "releasedAt" <= now() - make_interval(secs => ${RELEASE_SECONDS}))
    RETURNING task.id`;
  return new Set(rows.map(({ id }) => id));
}

/** The unanswered tasks that a worker holds, of jobs that are still running. */
export function heldTasks(store: Store, workerId: string): Promise<{ id: string; jobId: string }[]> {
  return store.db.$queryRaw`
    SELECT task.id, "jobId"
    FROM "Task" task JOIN "Job" job ON job.id = "jobId" AND job.attempt = task.attempt AND state = 'running'
    WHERE task."workerId" = ${workerId} AND reply IS NULL`;
}

export async function heldCall(store: Store, id: string, workerId: string): Promise<LabCall | undefined> {
  const task = await store.db.task.findFirst({
    where: { id, workerId, reply: null },
    select: { call: true },
  });
  return task ? JSON.parse(task.call) : undefined;
}

/** Claims a task for a worker. Returns undefined if the task is gone, taken, or not for this worker. */
export async function takeTask(store: Store, id: string, workerId: string): Promise<Assignment | undefined> {
  const [task] = await store.db.$queryRaw<{ jobId: string; call: string; gpus: string[] }[]>`
    UPDATE "Task" SET "workerId" = ${workerId}, "takenAt" = now(), "releasedAt" = NULL
    WHERE id = ${id} AND "workerId" IS NULL AND ${workerId} = ANY(workers) RETURNING "jobId", call, gpus`;
  return task && { ...task, id, call: JSON.parse(task.call) };
}

/** Leaves a worker's unfinished tasks for any other to take. */
export async function returnTasks(store: Store, workerId: string, ids?: string[]): Promise<void> {
  await store.db.task.updateMany({
    where: { workerId, reply: null, id: ids && { in: ids } },
    data: { workerId: null, takenAt: null },
  });
}

/** Returns whether the reply counts. It does not if the worker no longer holds the task, or has replied before. */
export async function replyToTask(
  store: Store,
  id: string,
  workerId: string,
  reply: TaskReply,
): Promise<boolean> {
  const [job] = await store.db.$queryRaw<{ leader: string }[]>`
    UPDATE "Task" task SET reply = ${JSON.stringify(reply)} FROM "Job" job
    WHERE task.id = ${id} AND task."workerId" = ${workerId} AND reply IS NULL AND job.id = "jobId"
    RETURNING job."workerId" AS leader`;
  if (job) store.bus.publish(`worker:${job.leader}`, "replied");
  return job !== undefined;
}

/** Reads each task's worker and reply. A task that is no longer stored is absent from the result. */
export async function checkTasks(store: Store, ids: string[]) {
  const rows = await store.db.$queryRaw<{ id: string; workerId: string | null; reply: string | null }[]>`
    SELECT id, "workerId", reply FROM "Task" WHERE id = ANY(${ids})`;
  const parse = (reply: string | null): TaskReply | null => reply && JSON.parse(reply);
  return new Map(rows.map(({ id, workerId, reply }) => [id, { workerId, reply: parse(reply) }]));
}

export async function forgetTasks(store: Store, ids: string[]): Promise<void> {
  await store.db.$executeRaw`DELETE FROM "Task" WHERE id = ANY(${ids})`;
}
