import type { JobRequest, Watch, WatchSettings, WatchSummary, WatchUpdate } from "@cubisect/model";
import { requestColumns, requestOfRow } from "../columns.ts";
import type { Watch as Row } from "../generated/client.ts";
import { HttpError } from "../http-error.ts";
import { enforcePolicy } from "../policy.ts";
import type { Store } from "../store.ts";
import { cancelJob } from "../submit.ts";
import { openPoint, pointOf } from "./points.ts";
import { nextTicks, repeatOf, syncSchedules } from "./schedule.ts";

const MOST_WATCHES = 100;

/** Saves a watch, and asks for its first point. */
export async function createWatch(
  store: Store,
  settings: WatchSettings,
  request: JobRequest,
  owner: string,
): Promise<Row> {
  repeatOf(settings.schedule);
  enforcePolicy(request, store.policy);
  if ((await store.db.watch.count({ where: { owner } })) >= MOST_WATCHES) {
    throw new HttpError(403, `You have ${MOST_WATCHES} watches, which is the limit. Remove some.`);
  }
  const { title } = requestColumns(request);
  const [row] = await store.db.watch.createManyAndReturn({
    data: { ...settings, owner, title, metric: request.metric, request: JSON.stringify(request) },
    skipDuplicates: true,
  });
  if (!row)
    throw new HttpError(409, `There is a watch ${settings.name} already. Remove it, or pick another name.`);
  await openPoint(store, row.id);
  await reschedule(store);
  return row;
}

export async function findWatch(store: Store, name: string): Promise<Row> {
  const row = await store.db.watch.findUnique({ where: { name } });
  if (row) return row;
  throw new HttpError(404, `There is no watch ${name}.`);
}

export async function updateWatch(store: Store, { id }: Row, update: WatchUpdate): Promise<void> {
  if (update.schedule !== undefined) repeatOf(update.schedule);
  await store.db.watch.updateMany({ where: { id }, data: update });
  await reschedule(store);
}

/** Deletes a watch with its points and alerts. Its jobs are kept, and a running bisection goes on. */
export async function deleteWatch(store: Store, { id }: Row): Promise<void> {
  const open = await store.db.point.findFirst({ where: { watchId: id, open: true } });
  await store.db.watch.deleteMany({ where: { id } });
  const underWay = open?.rerunJobId ?? open?.jobId;
  if (underWay) await cancelJob(store, underWay);
  await reschedule(store);
}

export async function listWatches(store: Store): Promise<WatchSummary[]> {
  const rows = await store.db.watch.findMany({ omit: { request: true }, orderBy: { name: "asc" } });
  const ticks = await nextTicks(store);
  return Promise.all(rows.map((row) => summaryOf(store, row, ticks)));
}

export async function showWatch(store: Store, row: Row): Promise<Watch> {
  return { ...(await summaryOf(store, row, await nextTicks(store))), request: requestOfRow(row) };
}

async function summaryOf(
  store: Store,
  row: Omit<Row, "request">,
  ticks: Map<string, Date>,
): Promise<WatchSummary> {
  const { id: watchId, name, follow, schedule, title, metric, paused, owner } = row;
  const [last, openAlerts] = await Promise.all([
    store.db.point.findFirst({
      where: { watchId, outcome: { not: null } },
      include: { alert: { select: { id: true } } },
      orderBy: { id: "desc" },
    }),
    store.db.alert.count({ where: { watchId, acknowledgedAt: null } }),
  ]);
  return {
    name,
    follow,
    schedule,
    title,
    metric,
    paused,
    owner,
    createdAt: row.createdAt.toISOString(),
    nextRunAt: ticks.get(watchId)?.toISOString() ?? null,
    lastPoint: last && pointOf(last),
    openAlerts,
  };
}

/** If Redis is down, `serve` syncs the schedules once it is back. */
function reschedule(store: Store): Promise<void> {
  return syncSchedules(store).catch(() => {});
}
