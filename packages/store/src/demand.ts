import type { Demand } from "@cubisect/model";
import type { Store } from "./store.ts";

/** How much work there is, and what the workers of one token are doing about it. */
export async function readDemand(store: Store, token: string): Promise<Demand> {
  // A queued job has no trial yet, but will have one as soon as there is a worker.
  const [counts] = await store.db.$queryRaw<[Omit<Demand, "trials">]>`
    WITH own AS (SELECT id, slots FROM "Worker" WHERE token = ${token} AND state = 'online')
    SELECT
      (SELECT count(*) FROM "Task" WHERE "workerId" IS NULL)::int
        + (SELECT count(*) FROM "Job" WHERE state = 'queued')::int AS waiting,
      (SELECT count(*) FROM "Task" WHERE "workerId" IS NOT NULL AND reply IS NULL)::int AS running,
      (SELECT count(*) FROM own)::int AS workers,
      (SELECT coalesce(sum(slots), 0) FROM own)::int AS slots,
      (SELECT count(*) FROM own WHERE NOT EXISTS (SELECT FROM "Task" WHERE "workerId" = own.id))::int AS "idleWorkers"`;
  return { ...counts, trials: counts.waiting + counts.running };
}
