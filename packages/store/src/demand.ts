import type { Demand } from "@cubisect/model";
import type { Store } from "./store.ts";

/** How much work there is, and what the workers of one token are doing about it. */
export async function readDemand(store: Store, token: string): Promise<Demand> {
  // A job that is queued, or between two trials, has no task just now but still needs a worker.
  const [counts] = await store.db.$queryRaw<[Omit<Demand, "trials">]>`
    WITH own AS (SELECT id, slots FROM "Worker" WHERE token = ${token} AND state = 'online')
    SELECT
      (SELECT count(*) FROM "Task" WHERE "workerId" IS NULL)::int
        + (SELECT count(*) FROM "Job" WHERE state = 'queued')::int AS waiting,
      (SELECT count(*) FROM "Task" WHERE "workerId" IS NOT NULL)::int
        + (SELECT count(*) FROM "Job" job
           WHERE state = 'running' AND NOT EXISTS (SELECT FROM "Task" WHERE "jobId" = job.id))::int AS running,
      (SELECT count(*) FROM own)::int AS workers,
      (SELECT coalesce(sum(slots), 0) FROM own)::int AS slots,
      (SELECT count(*) FROM own WHERE NOT EXISTS (SELECT FROM "Task" WHERE "workerId" = own.id))::int AS "idleWorkers"`;
  return { ...counts, trials: counts.waiting + counts.running };
}
