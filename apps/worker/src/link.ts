import type { Archives } from "@cubisect/lab";
import type { JobRequest } from "@cubisect/model";
import {
  type Assignments,
  assignTasks,
  type Capacity,
  endedAmong,
  heartbeat,
  readOwnedRequest,
  replyToTask,
  type Store,
  type TaskReply,
  type WorkerNews,
  type WorkerReport,
} from "@cubisect/store";

/** All that an executor asks of its service, be it through the database or over HTTP. */
export interface ServiceLink {
  readonly workerId: string;
  heartbeat(worker: Omit<WorkerReport, "id">): Promise<{ leaseSeconds: number }>;
  assign(capacity: Capacity): Promise<Assignments>;
  report(taskId: string, reply: TaskReply): Promise<unknown>;
  job(jobId: string): Promise<{ request: JobRequest; owner: string; hosts?: string[] }>;
  /** Only HTTP leads to the shared cache. */
  archives?(taskId: string): Archives;
  endedAmong(jobIds: string[]): Promise<string[]>;
  /** Returns a function that stops listening. News may be lost, so the executor also polls. */
  listen(onNews: (news: WorkerNews) => void): Promise<() => void>;
}

export function databaseLink(store: Store, workerId: string): ServiceLink {
  return {
    workerId,
    async heartbeat(worker) {
      await heartbeat(store, { ...worker, id: workerId });
      return store.policy;
    },
    assign: (capacity) => assignTasks(store, workerId, capacity),
    report: (taskId, reply) => replyToTask(store, taskId, workerId, reply),
    async job(jobId) {
      // The job may name a repository that was allowed only a moment ago.
      await store.loadPolicy();
      return readOwnedRequest(store, jobId);
    },
    endedAmong: (jobIds) => endedAmong(store, jobIds),
    listen: (onNews) => store.bus.subscribe(`worker:${workerId}`, onNews),
  };
}
