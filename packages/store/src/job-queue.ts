import { gpuMatches, type WorkerInfo } from "@cubisect/model";
import { readFleet } from "./fleet.ts";
import type { Store } from "./store.ts";

/** Leading a job is mostly waiting, so a worker can lead many. One submitter gets only a share of them. */
export const JOBS_PER_WORKER = 64;
const SUBMITTERS_SHARE = 16;

export interface OpenJob {
  id: string;
  state: string;
  attempt: number;
  submitter: string;
  wantedGpu: string | null;
}

export interface QueueEntry {
  job: OpenJob;
  /** How many of the same submitter's jobs come before this one. */
  turn: number;
  /** Why the job cannot start yet. Absent if it can. */
  waiting?: string;
}

/** Puts the queued jobs in the order that they will start in: submitters take turns, each oldest first. */
function orderQueue(oldestFirst: OpenJob[], fleet: WorkerInfo[]): QueueEntry[] {
  const online = fleet.filter(({ state }) => state === "online");
  const gpus = online.flatMap((worker) => worker.gpus).filter(({ healthy }) => healthy);
  const share = SUBMITTERS_SHARE * online.length;
  const turns = new Map<string, number>();
  const nextTurn = ({ submitter }: OpenJob) => {
    const turn = turns.get(submitter) ?? 0;
    turns.set(submitter, turn + 1);
    return turn;
  };
  const place = (job: OpenJob): QueueEntry => {
    const { wantedGpu, submitter } = job;
    const turn = Number.MAX_SAFE_INTEGER;
    if (wantedGpu && !gpus.some((gpu) => gpuMatches(gpu, wantedGpu))) {
      return { job, turn, waiting: noSuchGpu(wantedGpu) };
    }
    if (online.length === 0) return { job, turn: nextTurn(job), waiting: NO_WORKER };
    if ((turns.get(submitter) ?? 0) < share) return { job, turn: nextTurn(job) };
    return { job, turn: nextTurn(job), waiting: `${submitter} may have ${share} jobs running at once.` };
  };
  for (const job of oldestFirst) if (job.state === "running") nextTurn(job);
  return oldestFirst
    .filter(({ state }) => state === "queued")
    .map(place)
    .sort((a, b) => a.turn - b.turn);
}

export const NO_WORKER = "No worker is online.";
export const noSuchGpu = (wanted: string) => `No worker has a GPU that matches ${wanted}.`;

export async function readQueueOrder(store: Store): Promise<QueueEntry[]> {
  const [jobs, fleet] = await Promise.all([
    store.db.$queryRaw<OpenJob[]>`
      SELECT id, state::text, attempt, submitter, "wantedGpu" FROM "Job"
      WHERE state IN ('queued', 'running') ORDER BY serial`,
    readFleet(store),
  ]);
  return orderQueue(jobs, fleet);
}

/** Adds every job that may start to the BullMQ queue, which ignores those that it already has. */
export async function offerJobs(store: Store): Promise<void> {
  const ready = (await readQueueOrder(store)).filter(({ waiting }) => !waiting);
  if (ready.length === 0) return;
  await store.queue("jobs").addBulk(
    ready.map(({ job: { id, attempt }, turn }) => ({
      name: "job",
      data: { id, attempt },
      opts: { jobId: `job-${id}-${attempt}`, priority: turn + 1, removeOnComplete: true, removeOnFail: true },
    })),
  );
}
