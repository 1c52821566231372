import type { Gpu, Order, Plan, TrialResult } from "@cubisect/model";
import { storable } from "./columns.ts";
import type { Job, Prisma } from "./generated/client.ts";
import type { Store } from "./store.ts";

// Tasks queue in Postgres rather than BullMQ: which worker may take one, and whose turn it is, are
// only known at the moment that a slot comes free.

export type LabCall = ({ method: "plan"; reading?: Order["reading"] } | { method: "trial"; order: Order }) & {
  arch?: string;
};

/** The worker and hardware that ran a trial. */
export interface TrialLocation {
  workerId: string;
  host: string;
  platform: string;
  /** The first of the GPUs that the trial was allowed to use. */
  gpu?: Gpu;
}

/** Workers of different releases exchange these, so a field may be added but never renamed. */
export type TaskReply =
  | { kind: "plan"; plan: Plan }
  | { kind: "trial"; result: TrialResult; site: TrialLocation }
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
  workerId: string | null;
}

export async function postTask(
  store: Store,
  lease: Pick<Job, "id" | "attempt">,
  task: { id: string; label: string; call: LabCall } & TaskRoute,
) {
  const { id: jobId, attempt } = lease;
  await store.db.task.createMany({
    data: { ...task, jobId, attempt, label: storable(task.label), call: JSON.stringify(task.call) },
    skipDuplicates: true,
  });
  for (const worker of task.workers) store.bus.publish(`worker:${worker}`, "offered");
}

export async function rerouteTask(store: Store, id: string, route: TaskRoute): Promise<void> {
  await store.db.task.updateMany({ where: { id }, data: route });
  for (const worker of route.workers) store.bus.publish(`worker:${worker}`, "offered");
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

/** The tasks that are under way anywhere, and those that a worker could take, oldest first. */
export function readTasks(store: Store, workerId: string): Promise<OpenTask[]> {
  return store.db.$queryRaw`
    SELECT task.id, "jobId", submitter, crashes, task."workerId"
    FROM "Task" task JOIN "Job" job ON job.id = "jobId" AND job.attempt = task.attempt AND state = 'running'
    WHERE reply IS NULL AND (task."workerId" IS NOT NULL OR ${workerId} = ANY(workers))
    ORDER BY task."createdAt"`;
}

/** Claims a task for a worker. Returns undefined if another worker claimed it first. */
export async function takeTask(store: Store, id: string, workerId: string) {
  const [task] = await store.db.$queryRaw<{ call: string; gpus: string[] }[]>`
    UPDATE "Task" SET "workerId" = ${workerId}, "takenAt" = now()
    WHERE id = ${id} AND "workerId" IS NULL AND ${workerId} = ANY(workers) RETURNING call, gpus`;
  if (!task) return undefined;
  const call: LabCall = JSON.parse(task.call);
  return { call, gpus: task.gpus };
}

/** Leaves a worker's unfinished tasks for any other to take. */
export async function returnTasks(store: Store, workerId: string, ids?: string[]): Promise<void> {
  await store.db.task.updateMany({
    where: { workerId, reply: null, id: ids && { in: ids } },
    data: { workerId: null, takenAt: null },
  });
}

export async function replyToTask(
  store: Store,
  id: string,
  workerId: string,
  reply: TaskReply,
): Promise<void> {
  const [job] = await store.db.$queryRaw<{ leader: string }[]>`
    UPDATE "Task" task SET reply = ${JSON.stringify(reply)} FROM "Job" job
    WHERE task.id = ${id} AND task."workerId" = ${workerId} AND job.id = "jobId"
    RETURNING job."workerId" AS leader`;
  if (job) store.bus.publish(`worker:${job.leader}`, "replied");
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
