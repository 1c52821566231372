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
  const gpus = workers.flatMap((worker) => (worker.state === "online" ? worker.gpus : []));
  const now = Date.now();
  return {
    jobs: tally(JobState.options, (state) => jobsIn(state)?._count ?? 0),
    trials: {
      waiting,
      running: workers.flatMap(({ doing }) => doing).length,
      stored: groups.reduce((sum, group) => sum + (group._sum.trialCount ?? 0), 0),
    },
    workers: tally(
      WorkerInfo.shape.state.options,
      (state) => workers.filter((one) => one.state === state).length,
    ),
    gpus: tally(
      ["healthy", "unhealthy"],
      (state) => gpus.filter((gpu) => gpu.healthy === (state === "healthy")).length,
    ),
    oldestSeconds: tally(
      ["queued", "running"],
      (state) => (now - Number(jobsIn(state)?._min.createdAt ?? now)) / 1000,
    ),
  };
}

function tally<State extends string>(
  states: State[],
  count: (state: State) => number,
): Record<string, number> {
  return Object.fromEntries(states.map((state) => [state, count(state)]));
}
