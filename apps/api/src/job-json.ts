import type { ServiceJob } from "@cubisect/model";
import { HttpError, readJobWithoutTrials, readTrials, type Store } from "@cubisect/store";
import type { Outlet } from "./outlet.ts";

/** About how much of a job's trials is in memory at once for one reader. */
const PAGE_BYTES = 2 ** 18;

export type JobStatus = Pick<ServiceJob, "state" | "waiting" | "queuePosition">;

export const noSuchJob = (id: string) => new HttpError(404, `There is no job ${id}.`);

/** Reads a job's status now. `write` then writes the whole job as JSON, reading its trials as the client takes them. */
export async function openJobJson(store: Store, id: string, { output }: { output: boolean }) {
  const job = await readJobWithoutTrials(store, id);
  if (!job) throw noSuchJob(id);
  const status: JobStatus = { state: job.state, waiting: job.waiting, queuePosition: job.queuePosition };
  // The start holds the reproducer, and is let go of as soon as it is written.
  const start = [`${JSON.stringify(job).slice(0, -1)},"trials":[`];

  async function write(outlet: Outlet): Promise<void> {
    await outlet.write(start.splice(0).join());
    for (let after = 0; outlet.isOpen; ) {
      const trials = await readTrials(store, id, { output, page: { after, bytes: PAGE_BYTES } });
      const last = trials.at(-1);
      if (!last) break;
      await outlet.write((after > 0 ? "," : "") + JSON.stringify(trials).slice(1, -1));
      after = last.number;
    }
    await outlet.write("]}");
  }
  return { status, write };
}
