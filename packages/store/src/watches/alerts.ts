import { Alert, type AlertFilter, type AlertPage } from "@cubisect/model";
import type { Prisma } from "../generated/client.ts";
import type { Store } from "../store.ts";
import { readSummaries } from "../summaries.ts";
import { readPage } from "./page.ts";

export function listAlerts(store: Store, { watch, acknowledged, ...query }: AlertFilter): Promise<AlertPage> {
  const acknowledgedAt = acknowledged === undefined ? undefined : acknowledged ? { not: null } : null;
  return findAlerts(store, { acknowledgedAt, ...(watch && { watch: { name: watch } }) }, query);
}

export async function readAlert(store: Store, id: number): Promise<Alert | undefined> {
  return (await findAlerts(store, { id }, { limit: 1 })).items[0];
}

/** Acknowledges an alert, unless someone has already done so. */
export async function acknowledgeAlert(store: Store, id: number, by: string): Promise<void> {
  await store.db.alert.updateMany({
    where: { id, acknowledgedAt: null },
    data: { acknowledgedAt: new Date(), acknowledgedBy: by },
  });
}

async function findAlerts(
  store: Store,
  where: Prisma.AlertWhereInput,
  query: AlertFilter,
): Promise<AlertPage> {
  const { rows, nextCursor } = await readPage(query, (id, page) =>
    store.db.alert.findMany({
      where: { AND: [where, { id }] },
      include: { watch: { select: { name: true } } },
      ...page,
    }),
  );
  const jobIds = rows.map(({ jobId }) => jobId);
  const jobs = new Map((await readSummaries(store, jobIds)).map((job) => [job.id, job]));
  const items = rows.map((row) =>
    Alert.parse({
      ...row,
      watch: row.watch.name,
      job: jobs.get(row.jobId),
      createdAt: row.createdAt.toISOString(),
      acknowledgedAt: row.acknowledgedAt?.toISOString() ?? null,
    }),
  );
  return { items, nextCursor };
}
