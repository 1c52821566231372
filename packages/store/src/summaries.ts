import {
  type JobFilter,
  JobKind,
  type JobPage,
  type JobSummary,
  type Origin,
  type RelatedJobs,
  Verdict,
} from "@cubisect/model";
import { KEYWORD_LENGTH } from "./columns.ts";
import type { Job, Prisma } from "./generated/client.ts";
import { readQueueOrder } from "./job-queue.ts";
import type { Store } from "./store.ts";

const DOCUMENTS = { request: true, verdict: true, searches: true, keywords: true } as const;
type Row = Omit<Job, keyof typeof DOCUMENTS>;

/** Newest first. */
export async function listJobs(store: Store, filter: JobFilter): Promise<JobPage> {
  const { q, state, kind, verdict, origin, submitter, gpu, cursor, limit } = filter;
  const holds = (text: string) => ({ contains: text.replace(/[\\%_]/g, "\\$&") });
  // Only the start of a long line is kept as a keyword.
  const words = q?.trim().slice(0, KEYWORD_LENGTH).toLowerCase().match(/\S+/g) ?? [];
  const model = gpu && { ...holds(gpu), mode: "insensitive" as const };
  const rows = await find(store, limit + 1, {
    state,
    kind,
    verdictKind: verdict,
    originKind: origin,
    submitter: submitter || undefined,
    serial: cursor ? { lt: Number(cursor) } : undefined,
    AND: words.map((word) => ({ keywords: holds(word) })),
    OR: model ? [{ gpu: model }, { gpu: null, wantedGpu: model }] : undefined,
  });
  const page = rows.slice(0, limit);
  return {
    items: page.map(await summariser(store, page)),
    nextCursor: rows.length > limit ? String(page.at(-1)?.serial) : null,
  };
}

export async function readSummaries(store: Store, ids: string[]): Promise<JobSummary[]> {
  const rows = await find(store, ids.length, { id: { in: ids } });
  return rows.map(await summariser(store, rows));
}

/** The newest other jobs with the same culprit commit, then those with the same failure. */
export async function relatedJobs(store: Store, id: string): Promise<RelatedJobs | undefined> {
  const job = await store.db.job.findUnique({ where: { id }, select: { commit: true, signature: true } });
  if (!job) return undefined;
  const { commit } = job;
  // A signature that is only a stage and a kind, as an exit code's or a crash's is, fits many causes.
  const signature = job.signature && job.signature.split(" ").length > 2 ? job.signature : undefined;
  const byCommit = commit ? await find(store, 20, { commit, id: { not: id } }) : [];
  const seen = [id, ...byCommit.map((row) => row.id)];
  const rows = [...byCommit, ...(signature ? await find(store, 20, { signature, id: { notIn: seen } }) : [])];
  const summarise = await summariser(store, rows);
  return {
    items: rows.map((row) => ({
      ...summarise(row),
      shares: [
        ...(commit && row.commit === commit ? ["culprit" as const] : []),
        ...(signature && row.signature === signature ? ["failure" as const] : []),
      ],
    })),
  };
}

function find(store: Store, take: number, where: Prisma.JobWhereInput): Promise<Row[]> {
  return store.db.job.findMany({ where, omit: DOCUMENTS, orderBy: { serial: "desc" }, take });
}

async function summariser(store: Store, rows: Row[]): Promise<(row: Row) => JobSummary> {
  const status = await readStatuses(store, rows);
  return (row) => ({
    id: row.id,
    kind: JobKind.parse(row.kind),
    state: row.state,
    title: row.title,
    axis: row.axis,
    gpu: row.gpu ?? row.wantedGpu,
    verdict:
      row.verdictKind && row.summary !== null
        ? { kind: Verdict.shape.kind.parse(row.verdictKind), summary: row.summary }
        : null,
    culprit: row.culprit,
    error: row.error,
    trialCount: row.trialCount,
    ...status(row),
  });
}

/** Reads the queue once, and returns a function that gives a job's origin, times and place in the queue. */
export async function readStatuses(store: Store, rows: Row[]) {
  const line = rows.some(({ state }) => state === "queued") ? await readQueueOrder(store) : [];
  const places = new Map(line.map(({ job, waiting }, index) => [job.id, { waiting, position: index + 1 }]));
  return (row: Row) => {
    const place = row.state === "queued" ? places.get(row.id) : undefined;
    const origin: Origin = JSON.parse(row.origin);
    return {
      origin,
      submitter: row.submitter,
      createdAt: row.createdAt.toISOString(),
      startedAt: row.startedAt?.toISOString() ?? null,
      finishedAt: row.finishedAt?.toISOString() ?? null,
      queuePosition: place?.position ?? null,
      waiting: place?.waiting ?? row.waiting,
    };
  };
}
