import type { Job, JobSummary } from "@cubisect/model";

/** A job in a list, without the fields that only a service has. */
export type ListedJob = Omit<JobSummary, "origin" | "submitter" | "startedAt" | "queuePosition" | "waiting">;

/** Where jobs are kept. Each method throws an `InputError` for a job that is not there. */
export interface JobSource {
  /** Newest first. */
  list(limit: number): Promise<ListedJob[]>;
  read(id: string): Promise<Job>;
  /** A job that has ended stays as it is. */
  cancel(id: string): Promise<Job>;
}
