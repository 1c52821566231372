import { setTimeout as sleep } from "node:timers/promises";
import { startMaintenance } from "@cubisect/store";
import { startWorker } from "@cubisect/worker";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { exited, observed } from "../../packages/engine/src/testing/observations.ts";
import { ScriptedLab } from "../../packages/engine/src/testing/scripted-lab.ts";
import { TestService, until } from "./fixture/index.ts";

// Real workers, queues and database. Their labs follow a script, since a test has no fleet of GPUs.

const JOB = { files: { "repro.cu": "int main() {}" }, toolkit: "12.0..13.2", drill: false };
let service: TestService;

beforeAll(async () => {
  service = await TestService.start({}, "--no-worker");
});
afterAll(() => service.close());

/** Adds a worker with one slot. `during` may wait, throw, or give other facts of a trial. */
async function node(name, model, during = async (_request, _signal) => {}, history = ".....FFF") {
  const gpu = model && { uuid: `GPU-${name}`, model, arch: "sm_90", driver: "580", cuda: "13.0" };
  const state = { healthy: true };
  const lab = (request) => {
    const scripted = new ScriptedLab({ history });
    return Object.assign(scripted, {
      close: async () => {},
      async trial(order, signal) {
        const facts = await during(request, signal);
        state.healthy &&= !facts?.gpuLost;
        return { observation: { ...scripted.observe(order), stdout: name, gpu, ...facts } };
      },
    });
  };
  const gpus = () => (gpu ? [{ ...gpu, ...state }] : []);
  const worker = await startWorker(await service.store(), { parallel: 1, gpus, lab });
  onTestFinished(() => worker.stop(AbortSignal.abort()));
  return worker;
}

const nodesOf = (job) => [...new Set(job.trials.map(({ observation }) => observation.stdout))].sort();
const ran = async (options = {}) => service.job(await service.submit({ ...JOB, ...options }));
const FOUND = [{ kind: "regression", from: "4", to: "5" }];

it("a job spreads over the GPUs that it asks for", async () => {
  let started = 0;
  // Neither finishes until the other has begun.
  const together = async () => void (++started && (await until(() => started > 1)));
  await Promise.all([
    node("cpu"),
    node("one", "H100", together),
    node("two", "H100", together),
    node("old", "V100"),
  ]);
  const job = await ran({ gpu: "H100" });
  expect(job.verdict.changes).toMatchObject(FOUND);
  expect(nodesOf(job)).toEqual(["one", "two"]);
});

it("a difference between GPUs is not blamed on a version", async () => {
  await Promise.all([node("new", "H100", undefined, "........"), node("old", "V100", undefined, "FFFFFFFF")]);
  for (const job of await Promise.all([1, 2, 3].map(() => ran({ maxTrials: 12 })))) {
    expect(nodesOf(job)).toHaveLength(1);
    expect(job.verdict.changes).toEqual([]);
  }
});

it("a job starts when the GPU that it waits for arrives", async () => {
  await node("cpu");
  const id = await service.submit({ ...JOB, gpu: "B200" });
  await service.job(id, ({ waiting }) => waiting);
  await node("late", "B200");
  expect(nodesOf(await service.job(id))).toEqual(["late"]);
});

it("an unhealthy GPU goes out of service, and its trial is run again elsewhere", async () => {
  const sick = await node("sick", "H100", async () => ({ ...exited(1), gpuLost: true }));
  const id = await service.submit({ ...JOB, gpu: "H100" });
  await service.job(id, ({ waiting }) => waiting);
  const { items } = (await service.call("/api/v1/workers")).body;
  expect(items.find((worker) => worker.id === sick.id).gpus).toMatchObject([{ healthy: false }]);

  await node("well", "H100");
  const job = await service.job(id);
  expect(job.verdict.changes).toMatchObject(FOUND);
  expect(nodesOf(job)).toEqual(["well"]);
});

it("a worker's trouble is no evidence", async () => {
  let tries = 0;
  await node("shaky", undefined, async () => {
    if (++tries === 2) throw new Error("The supervisor ended without a report.");
  });
  expect((await ran()).verdict.changes).toMatchObject(FOUND);
});

it("a trial that is terminated along with its worker is no evidence", async () => {
  let [started, signalled] = [false, false];
  const preempted = await node("preempted", undefined, async () => {
    started = true;
    await until(() => signalled);
    return observed({ ending: { kind: "signalled", signal: "SIGTERM" } });
  });
  const id = await service.submit({ ...JOB, kind: "sweep" });
  await until(() => started);
  const stopped = preempted.stop(new AbortController().signal);
  signalled = true;
  await stopped;
  await node("next");
  expect(nodesOf(await service.job(id))).toEqual(["next"]);
});

it("a short job ends while a long one is under way", async () => {
  const slowly = (request, signal) => sleep(request.kind === "sweep" ? 200 : 0, undefined, { signal });
  await node("only", undefined, slowly, `.....${"F".repeat(5000)}`);
  const long = await service.submit({ ...JOB, kind: "sweep", maxTrials: 10_000 });
  await service.job(long, ({ trials }) => trials.length > 0);
  expect((await ran({ kind: "run", toolkit: "12.0", maxTrials: 2 })).state).toBe("done");
  expect((await service.call(`/api/v1/jobs/${long}/cancel`, { method: "POST" })).body.state).toBe(
    "cancelled",
  );
});

it("old output expires, and the verdict stays", async () => {
  await node("cpu");
  const [old, recent] = await Promise.all([ran(), ran()]);
  const store = await service.store();
  await store.db.job.update({
    where: { id: old.id },
    data: { finishedAt: new Date(Date.now() - 91 * 86_400_000) },
  });
  const stopMaintenance = startMaintenance(store);
  const expired = await service
    .job(old.id, ({ trials }) => trials[0].observation.stdout === "")
    .finally(stopMaintenance);
  expect(expired.verdict).toEqual(old.verdict);
  expect(expired.trials[0].observation.notes).toEqual(["This trial's output has expired."]);
  expect(await service.job(recent.id)).toEqual(recent);
});
