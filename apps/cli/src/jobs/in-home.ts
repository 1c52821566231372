import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { settingsFrom } from "@cubisect/lab";
import { axisTitleOf, culpritOf, entryOf, InputError, MachineError, titleOf } from "@cubisect/model";
import { jobsFolder } from "../stored/format.ts";
import { findJob, jobIdsIn, StoredJob } from "../stored/stored-job.ts";
import type { JobSource, ListedJob } from "./source.ts";

const STOP_SECONDS = 60;

export function jobsInHome(home = settingsFrom(process.env).home): JobSource {
  return {
    async list(limit) {
      const all = jobIdsIn(home).flatMap((id) =>
        unlessDamaged(() => new StoredJob(join(jobsFolder(home), id))),
      );
      const newest = all.sort((a, b) => b.header.createdAt.localeCompare(a.header.createdAt)).slice(0, limit);
      return newest.flatMap((stored) => unlessDamaged(() => listed(stored)));
    },

    read: async (id) => findJob(home, id).read(),

    async cancel(id) {
      const stored = findJob(home, id);
      const { number, process } = stored.attempt();
      stored.requestStop(number);
      for (const deadline = Date.now() + STOP_SECONDS * 1000; Date.now() < deadline; await sleep(50)) {
        const attempt = stored.attempt();
        if (attempt.number > number || attempt.state !== "running") return stored.read(attempt);
      }
      throw new MachineError(
        `Job ${id} was told to stop, but process ${process.pid} on ${process.host} has not answered. Is it suspended?`,
      );
    },
  };
}

function listed(stored: StoredJob): ListedJob {
  const attempt = stored.attempt();
  const { request, verdict, searches: _, ...job } = stored.outline(attempt);
  return {
    ...job,
    title: titleOf(entryOf(request).file),
    axis: axisTitleOf(request),
    gpu: request.gpu ?? null,
    verdict: verdict && { kind: verdict.kind, summary: verdict.summary },
    culprit: (verdict && culpritOf(verdict)) ?? null,
    trialCount: attempt.trialCount ?? stored.trials().length,
  };
}

/** One job that cannot be read must not hide the others. */
function unlessDamaged<T>(read: () => T): T[] {
  try {
    return [read()];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    console.error(`cubisect: ${error.message}`);
    return [];
  }
}
