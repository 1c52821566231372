import { Outcome, type PageQuery, type PointPage, type WatchPoint } from "@cubisect/model";
import type { Point } from "../generated/client.ts";
import type { Store } from "../store.ts";
import { readPage } from "./page.ts";

type Row = Omit<Point, "createdAt"> & { createdAt: Date | string; alert: { id: number } | null };

export function pointOf(row: Row): WatchPoint {
  const { id, jobId, candidate, reason, value, unit, low, high, series, rerunJobId } = row;
  return {
    id,
    createdAt: new Date(row.createdAt).toISOString(),
    jobId,
    candidate,
    outcome: Outcome.nullable().parse(row.outcome),
    reason,
    value,
    ...(unit && { unit }),
    interval: low === null || high === null ? null : [low, high],
    series,
    rerunJobId,
    alertId: row.alert?.id ?? null,
  };
}

/** Opens a new point, unless the watch has an open one, so that slow jobs cannot pile up. */
export async function openPoint(store: Store, watchId: string): Promise<void> {
  await store.db.$executeRaw`
    INSERT INTO "Point" ("watchId") SELECT id FROM "Watch"
    WHERE id = ${watchId} AND NOT EXISTS (SELECT FROM "Point" WHERE open AND "watchId" = ${watchId})
    ON CONFLICT DO NOTHING`;
}

export async function listPoints(store: Store, watchId: string, query: PageQuery): Promise<PointPage> {
  const { rows, nextCursor } = await readPage(query, async ({ lt = 2 ** 31 - 1 }, { take }) => {
    // Reading thousands of rows as one JSON text is faster than letting Prisma build an object for each.
    const [page] = await store.db.$queryRaw<{ json: string | null }[]>`
      SELECT json_agg(point ORDER BY id DESC)::text AS json FROM (
        SELECT *, (SELECT json_build_object('id', id) FROM "Alert" WHERE "pointId" = "Point".id) AS alert
        FROM "Point" WHERE "watchId" = ${watchId} AND id < ${lt} ORDER BY id DESC LIMIT ${take}
      ) point`;
    const found: Row[] = JSON.parse(page?.json ?? "[]");
    return found;
  });
  return { items: rows.map(pointOf), nextCursor };
}
