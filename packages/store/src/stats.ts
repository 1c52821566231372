import { JobState, WorkerInfo } from "@cubisect/model";
import { listWorkers } from "./fleet.ts";
import type { Store } from "./store.ts";

/** The figures behind /metrics. Each part has a number for each state. */
export type ServiceStats = Record<
  "jobs" | "trials" | "workers" | "gpus" | "oldestSeconds",
  Record<string, number>
>;

export async function readStats(store: Store): Promise<ServiceStats> {
  const [groups, waiting, { items: workers }] = await Promise.all([
    store.db.job.groupBy({
      by: ["state"],
      _count: true,
      _sum: { trialCount: true },
      _min: { createdAt: true },
    }),
    store.db.task.count({ where: { workerId: null } }),
    listWorkers(store),
  ]);
  const jobsIn = (state: JobState) => groups.find((group) => group.state === state);
  const workersIn = (state: WorkerInfo["state"]) => workers.filter((worker) => worker.state === state);
  const gpus = workersIn("online").flatMap((worker) => worker.gpus);
  const healthy = gpus.filter((gpu) => gpu.healthy).length;
  const now = Date.now();
  const ageOfOldest = (state: JobState) => (now - Number(jobsIn(state)?._min.createdAt ?? now)) / 1000;
  return {
    jobs: tally(JobState.options, (state) => jobsIn(state)?._count ?? 0),
    trials: {
      waiting,
      running: workers.flatMap(({ doing }) => doing).length,
      stored: groups.reduce((sum, group) => sum + (group._sum.trialCount ?? 0), 0),
    },
    workers: tally(WorkerInfo.shape.state.options, (state) => workersIn(state).length),
    gpus: { healthy, unhealthy: gpus.length - healthy },
    oldestSeconds: { queued: ageOfOldest("queued"), running: ageOfOldest("running") },
  };
}

function tally<State extends string>(states: State[], count: (state: State) => number) {
  return Object.fromEntries(states.map((state) => [state, count(state)]));
}
