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
  const row = await store.db.job.findUnique({ where: { id }, omit: { keywords: true } });
  if (!row) return undefined;
  // Trials are read after the job, so that a job that has ended comes with all of them.
  const trials = await readTrials(store, id, { output });
  const status = await readStatuses(store, [row]);
  return {
    id,
    kind: JobKind.parse(row.kind),
    state: row.state,
    request: requestOfRow(row),
    verdict: row.verdict && JSON.parse(row.verdict),
    error: row.error,
    searches: JSON.parse(row.searches),
    trials,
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

/** Whose caches of code a job may use. Anyone can comment on an issue, so each of the bot's threads has its own. */
export async function readOwner(store: Store, id: string): Promise<string> {
  const select = { submitter: true, origin: true };
  const { submitter, origin } = await store.db.job.findUniqueOrThrow({ where: { id }, select });
  const { kind, label }: Origin = JSON.parse(origin);
  return JSON.stringify([submitter, kind === "github" ? label : null]);
}

/** A job's trials in order, or the one of that `number`. */
export async function readTrials(
  store: Store,
  jobId: string,
  { output = true, number }: { output?: boolean; number?: number } = {},
): Promise<Trial[]> {
  const rows = await store.db.$queryRaw<{ trial: string; output: string | null; expired: boolean }[]>`
    SELECT trial, CASE WHEN ${output} THEN output END AS output, output IS NULL AS expired FROM "Trial"
    WHERE "jobId" = ${jobId} AND number BETWEEN ${number ?? 0} AND ${number ?? 2 ** 31 - 1} ORDER BY number`;
  return rows.map((row) => {
    const trial: Trial = JSON.parse(row.trial);
    const { observation } = trial;
    if (row.output) Object.assign(observation, JSON.parse(row.output));
    if (row.expired) observation.notes = [...(observation.notes ?? []), "This trial's output has expired."];
    return trial;
  });
}
