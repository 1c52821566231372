// npx tsx bench/service.ts [latency|cancel|reads|scaling|throughput|memory|stalled]... [BUNDLE.js]...   by default all of them
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type History,
  makeHistory,
  type Process,
  sleeper,
  TestService,
  until,
} from "../test/service/fixture/index.ts";
import { forEachBundle, otherArguments as wanted } from "./bundles.ts";

type Benchmark = (service: TestService, history: History) => Promise<void>;

const script = (text: string) => ({ kind: "run", files: { "check.sh": text } });
const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? Number.NaN;

function report(what: string, figure: string, target?: { text: string; met: boolean }): void {
  console.log(`${what}: ${figure}${target ? ` (${target.met ? "meets" : "MISSES"} ${target.text})` : ""}`);
  if (target && !target.met) process.exitCode = 1;
}

async function repeat(times: number, measure: () => Promise<number>): Promise<number[]> {
  const values: number[] = [];
  while (values.length < times) values.push(await measure());
  return values;
}

/** Submits the jobs, and gives the seconds until the last has its verdict. */
async function batch(service: TestService, jobs: object[]): Promise<number> {
  const { db } = await service.store();
  const began = performance.now();
  const ids: string[] = [];
  for (const job of jobs) ids.push(await service.submit(job));
  await until(
    async () => (await db.job.count({ where: { state: { in: ["queued", "running"] } } })) === 0,
    3600,
  );
  const done = await db.job.count({ where: { id: { in: ids }, state: "done" } });
  if (done < jobs.length) throw new Error(`Only ${done} of ${jobs.length} jobs got a verdict.`);
  return (performance.now() - began) / 1000;
}

/** From before the request is sent until the reproducer itself reads the clock. */
const latency: Benchmark = async (service, history) => {
  await service.addWorker();
  const clock = "date +%s%3N";
  const jobs = { "a script": script(clock), "a bisection of commits": history.failingFrom(3, clock) };
  for (const [name, job] of Object.entries(jobs)) {
    const times = await repeat(36, async () => {
      const sent = Date.now();
      const id = await service.submit(job);
      await sleep(400);
      const { trials } = await service.job(id);
      return Math.min(...trials.map(({ observation }) => Number(observation.stdout))) - sent;
    });
    const median = quantile(times.slice(5), 0.5);
    report(`Submission to first trial, ${name}`, `median ${median} ms`, {
      text: "150 ms",
      met: median <= 150,
    });
  }
};

const cancel: Benchmark = async (service) => {
  await service.addRemoteWorker();
  const times = await repeat(10, async () => {
    const { command, pids } = sleeper();
    const id = await service.submit(script(`trap '' TERM; setsid ${command} & ${command}`));
    await until(() => pids().length === 2);
    const sent = Date.now();
    await service.call(`/api/v1/jobs/${id}/cancel`, { method: "POST" });
    await until(() => pids().length === 0);
    return Date.now() - sent;
  });
  const slowest = Math.max(...times);
  report("Cancel to no process left on a remote worker", `at most ${slowest} ms`, {
    text: "2 s",
    met: slowest <= 2000,
  });
};

/** The database is filled with copies of one real job. */
const reads: Benchmark = async (service, history) => {
  const worker = await service.addWorker();
  const original = await service.job(
    await service.submit({ ...history.failingFrom(3, "seq 100"), kind: "sweep" }),
  );
  await worker.stop();
  const { db } = await service.store();
  let jobs = 0;
  const routes = {
    "the list": () => "/api/v1/jobs",
    "a job": () => `/api/v1/jobs/copy${1 + Math.floor(Math.random() * jobs)}`,
    "a search that finds nothing": () => "/api/v1/jobs?q=nowhere",
  };

  async function p95sAt(trials: number): Promise<number[]> {
    const [first, last] = [jobs + 1, Math.ceil(trials / original.trials.length)];
    jobs = last;
    await db.$executeRaw`
      INSERT INTO "Job" SELECT copy.* FROM "Job" job, generate_series(${first}::int, ${last}::int) n,
        jsonb_populate_record(job, jsonb_build_object('id', 'copy' || n, 'serial', n + 1)) copy
      WHERE job.id = ${original.id}`;
    await db.$executeRaw`
      INSERT INTO "Trial" SELECT 'copy' || n, number, trial, output
      FROM generate_series(${first}::int, ${last}::int) n, "Trial" WHERE "jobId" = ${original.id} ORDER BY n`;
    await db.$executeRaw`VACUUM ANALYZE`;
    await db.$executeRaw`CHECKPOINT`;
    const p95s: number[] = [];
    for (const route of Object.values(routes)) {
      const times = await repeat(400, async () => {
        const sent = performance.now();
        const { status } = await service.call(route(), { token: null });
        if (status !== 200) throw new Error(`A read gave ${status}.`);
        return performance.now() - sent;
      });
      p95s.push(quantile(times.slice(100), 0.95));
    }
    return p95s;
  }

  const [tenth, whole] = [await p95sAt(1e5), await p95sAt(1e6)];
  for (const [at, name] of Object.keys(routes).entries()) {
    const [small = 0, large = 0] = [tenth[at], whole[at]];
    report(
      `Reading ${name}`,
      `p95 ${large.toFixed(1)} ms with a million trials in ${jobs} jobs, ${small.toFixed(1)} ms with a tenth`,
      at < 2 ? { text: "50 ms and twice", met: large <= 50 && large <= 2 * small } : undefined,
    );
  }
};

const scaling: Benchmark = async (service) => {
  const secondsWith = async (added: number) => {
    await Promise.all(Array.from({ length: added }, () => service.addWorker({ CUBISECT_CORES: "1" })));
    await batch(service, Array(8).fill(script("sleep 0.1")));
    return batch(service, Array(48).fill(script("sleep 1")));
  };
  const [one, four] = [await secondsWith(1), await secondsWith(3)];
  report(
    "48 jobs that each wait 1 s",
    `${one.toFixed(1)} s on one worker, ${four.toFixed(1)} s on four: ${(one / four).toFixed(2)} times as fast`,
    { text: "3.5", met: one / four >= 3.5 },
  );
};

/** Remote workers of one slot each, with five jobs for each whose trials only wait: for TRIAL_SECONDS, or 10. */
const throughput: Benchmark = async (service) => {
  const seconds = Number(process.env.TRIAL_SECONDS ?? 10);
  const { db } = await service.store();
  const settings = { CUBISECT_CORES: "1" };
  let workers = 0;
  const rateWith = async (count: number) => {
    while (workers < count) {
      const length = Math.min(4, count - workers);
      await Promise.all(Array.from({ length }, () => service.addRemoteWorker(settings)));
      workers += length;
    }
    const job = () => service.submit(script(`sleep ${seconds}; date +%s%3N`));
    const ids = await Promise.all(Array.from({ length: 5 * count }, job));
    await until(
      async () => (await db.job.count({ where: { state: { in: ["queued", "running"] } } })) === 0,
      3600,
    );
    const jobs = await Promise.all(ids.map((id) => service.job(id)));
    const ends = jobs.flatMap(({ trials }) => trials.map(({ observation }) => Number(observation.stdout)));
    // The first round, in which the jobs are still being submitted, only starts the clock.
    const timed = ends.sort((a, b) => a - b).slice(count - 1);
    return (1000 * (timed.length - 1)) / (quantile(timed, 1) - quantile(timed, 0));
  };
  const [one, many] = [await rateWith(1), await rateWith(32)];
  report(
    `Trials that each wait ${seconds} s`,
    `${one.toFixed(3)} a second on one worker, ${many.toFixed(2)} on 32: ${(many / one).toFixed(1)} times as many`,
    { text: "28", met: many / one >= 28 },
  );
};

const memory: Benchmark = async (service, history) => {
  const worker = await service.addWorker();
  const job = (_: unknown, at: number) =>
    at % 10 ? script(`seq ${at}`) : { ...history.failingFrom(1 + (at % 7)), confidence: undefined };
  await batch(service, Array.from({ length: 1000 }, job));
  const processes: [string, Process][] = [
    ["API", service.server],
    ["worker", worker],
  ];
  for (const [name, process] of processes) {
    const megabytes = peakMegabytes(process);
    report(`Peak memory of the ${name} through 1,000 jobs`, `${Math.round(megabytes)} MB`, {
      text: "300 MB",
      met: megabytes < 300,
    });
  }
};

const peakMegabytes = ({ pid }: Process) =>
  (Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;

/** The job is a real one, with copies of its trial that each printed 20 KB. */
const stalled: Benchmark = async (service) => {
  await service.addWorker();
  const { id, trials } = await service.job(await service.submit(script("true")));
  const { db } = await service.store();
  await db.$executeRaw`
    INSERT INTO "Trial" SELECT "jobId", n, jsonb_set(trial::jsonb, '{number}', to_jsonb(n))::text,
      jsonb_build_object('stdout', repeat('x', 20000), 'stderr', '')::text
    FROM "Trial", generate_series(${trials.length + 1}::int, 2000) n WHERE "jobId" = ${id} AND number = 1`;
  const before = peakMegabytes(service.server);
  const leave = new AbortController();
  const follow = () => fetch(`${service.url}/api/v1/jobs/${id}/events`, { signal: leave.signal });
  const followers = await Promise.all(Array.from({ length: 40 }, follow));
  await sleep(10_000);
  const { status } = await service.call("/healthz");
  const ratio = peakMegabytes(service.server) / before;
  leave.abort();
  report(
    `${followers.length} followers of a job of 40 MB that read nothing`,
    `the API's peak memory is ${ratio.toFixed(2)} times its ${Math.round(before)} MB, and /healthz gives ${status}`,
    { text: "twice", met: ratio <= 2 && status === 200 },
  );
};

await forEachBundle(async () => {
  for (const [name, benchmark] of Object.entries({
    latency,
    cancel,
    reads,
    scaling,
    throughput,
    memory,
    stalled,
  })) {
    if (wanted.length > 0 && !wanted.includes(name)) continue;
    const service = await TestService.prepare();
    try {
      const history = makeHistory(join(service.home, "counter"), 20);
      service.env.CUBISECT_REPOS = history.repo;
      await service.serve("--no-worker");
      await benchmark(service, history);
    } finally {
      await service.close();
    }
  }
});
