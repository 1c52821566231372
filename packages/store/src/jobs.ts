import { JobKind, type JobRequest, type Origin, type ServiceJob, type Trial } from "@cubisect/model";
import { requestOfRow } from "./columns.ts";
import type { Store } from "./store.ts";
import { readStatuses } from "./summaries.ts";

/** A whole job. Without `output`, its trials' `stdout` and `stderr` are empty, and it loads much faster. */
export async function readJob(
  store: Store,
  id: string,
  { output = true } = {},
): Promise<ServiceJob | undefined> {
  const job = await readJobWithoutTrials(store, id);
  // Trials are read after the job, so that a job that has ended comes with all of them.
  return job && { ...job, trials: await readTrials(store, id, { output }) };
}

export async function readJobWithoutTrials(
  store: Store,
  id: string,
): Promise<Omit<ServiceJob, "trials"> | undefined> {
  const row = await store.db.job.findUnique({ where: { id }, omit: { keywords: true } });
  if (!row) return undefined;
  const status = await readStatuses(store, [row]);
  return {
    id,
    kind: JobKind.parse(row.kind),
    state: row.state,
    request: requestOfRow(row),
    verdict: row.verdict && JSON.parse(row.verdict),
    error: row.error,
    searches: JSON.parse(row.searches),
    ...status(row),
    ...expectedEndOf(row),
  };
}

function expectedEndOf({ state, expectedEnd }: { state: string; expectedEnd?: Date | null }) {
  return state === "running" && expectedEnd ? { expectedEnd: expectedEnd.toISOString() } : {};
}

export async function readRequest(store: Store, id: string): Promise<JobRequest> {
  return requestOfRow(await store.db.job.findUniqueOrThrow({ where: { id }, select: { request: true } }));
}

/**
 * What a worker needs to open a job's lab. `owner` says whose caches of code the job may use: anyone can comment on
 * an issue, so each of the bot's threads has its own.
 */
export async function readOwnedRequest(store: Store, id: string) {
  const select = { request: true, submitter: true, origin: true };
  const row = await store.db.job.findUniqueOrThrow({ where: { id }, select });
  const { kind, label }: Origin = JSON.parse(row.origin);
  return {
    request: requestOfRow(row),
    hosts: store.policy.hosts ?? undefined,
    owner: JSON.stringify([row.submitter, kind === "github" ? label : null]),
  };
}

/** Those of these jobs that are not running. */
export async function endedAmong(store: Store, ids: string[]): Promise<string[]> {
  const running = await store.db.job.findMany({
    where: { id: { in: ids }, state: "running" },
    select: { id: true },
  });
  return ids.filter((id) => !running.some((job) => job.id === id));
}

interface TrialChoice {
  output?: boolean;
  number?: number;
  /** The trials that follow the number `after`, until they hold about so many bytes. */
  page?: { after: number; bytes: number };
}

const MAX_INT = 2 ** 31 - 1;
/** Sizes are summed over at most this many rows for one page. */
const MAX_PAGE_TRIALS = 500;

/** A job's trials in order: all, the one of that `number`, or a page. */
export async function readTrials(
  store: Store,
  jobId: string,
  { output = true, number, page }: TrialChoice = {},
): Promise<Trial[]> {
  const rows = await store.db.$queryRaw<{ trial: string; output: string | null; expired: boolean }[]>`
    WITH chosen AS (
      SELECT number, trial, CASE WHEN ${output} THEN output END AS output, output IS NULL AS expired FROM "Trial"
      WHERE "jobId" = ${jobId} AND number BETWEEN ${number ?? (page?.after ?? 0) + 1} AND ${number ?? MAX_INT}
      ORDER BY number LIMIT ${page ? MAX_PAGE_TRIALS : MAX_INT}
    ), sized AS (
      SELECT *, sum(octet_length(trial) + coalesce(octet_length(output), 0))
        OVER (ORDER BY number ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before
      FROM chosen
    )
    SELECT trial, output, expired FROM sized
    WHERE before IS NULL OR before < ${page?.bytes ?? Number.MAX_SAFE_INTEGER}::bigint ORDER BY number`;
  return rows.map((row) => {
    const trial: Trial = JSON.parse(row.trial);
    const { observation } = trial;
    if (row.output) Object.assign(observation, JSON.parse(row.output));
    if (row.expired) observation.notes = [...(observation.notes ?? []), "This trial's output has expired."];
    return trial;
  });
}
