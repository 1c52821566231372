import { setImmediate as settled } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { GpuSharing } from "./gpu-sharing.ts";
import { Gpus } from "./gpus.ts";

const GB = 2 ** 30;
const gpu = { uuid: "GPU-0", model: "H100", arch: "sm_90", driver: "580", cuda: "13.0" };
const exited = (code) => ({ ending: { kind: "exited", code } });
const jobOf = (request = {}) => new GpuSharing({ kind: "bisect", ...request });

/** One GPU of 80 GB, and runs that end when the test says so. */
function machine() {
  const gpus = new Gpus({ gpus: [gpu], healthy: async () => true, memoryBytesOf: () => 80 * GB });
  return (sharing, order = {}, built = undefined) => {
    const cancel = new AbortController();
    const run = { state: "queued", cancel: () => cancel.abort() };
    const start = (_, turn) => {
      run.state = turn ? "starting" : "on the GPU";
      turn?.then(() => Object.assign(run, { state: "on the GPU" }));
      return new Promise((resolve) => {
        run.end = (facts) => {
          resolve({ ...exited(0), usedCuda: true, stdout: "", stderr: "", ...facts });
          return run.result;
        };
      });
    };
    const need = { wanted: undefined, like: gpu, isTimed: false, order, sharing };
    run.result = gpus.during(need, cancel.signal, async (onGpu) => {
      await built;
      return onGpu(start);
    });
    return run;
  };
}

async function statesOf(...runs) {
  await settled();
  return runs.map(({ state }) => state);
}

describe("runs on one GPU", () => {
  it("share it within a job, and only start up beside another job's", async () => {
    const [run, one, other] = [machine(), jobOf(), jobOf()];
    const [a, b, c, d, e] = [run(one), run(one), run(other), run(one), run(other)];
    expect(await statesOf(a, b, c, d, e)).toEqual([
      "on the GPU",
      "on the GPU",
      "starting",
      "starting",
      "starting",
    ]);
    expect([(await a.end()).overlap, (await b.end()).overlap]).toEqual(["shared", "shared"]);
    expect(await statesOf(c, d, e)).toEqual(["on the GPU", "starting", "on the GPU"]);
  });

  it("share it only as far as its memory allows", async () => {
    const [run, job] = [machine(), jobOf()];
    const first = run(job);
    await settled();
    await first.end({ gpuUse: { transfers: [], peakBytes: 30 * GB } });
    expect(await statesOf(run(job), run(job), run(job))).toEqual(["on the GPU", "on the GPU", "starting"]);
  });

  it.each([
    ["timings on the GPU", { metric: "gpu-time" }, {}, "starting"],
    ["timings by the clock", { metric: "wall-time" }, {}, "queued"],
    ["runs that confirm a verdict", {}, { turn: "alone" }, "starting"],
    ["runs without the probe", {}, { sanitize: "memcheck" }, "queued"],
    ["a sweep's runs that may fail unseen", { kind: "sweep", match: "wrong" }, {}, "starting"],
  ])("take turns if they are %s", async (_, request, order, waiting) => {
    const [run, job] = [machine(), jobOf(request)];
    const [a, b] = [run(job, order), run(job, order)];
    expect(await statesOf(a, b)).toEqual(["on the GPU", waiting]);
    expect((await a.end()).overlap).toBeUndefined();
    expect(await statesOf(b)).toEqual(["on the GPU"]);
  });

  it("do not start up beside a run that is timed by the clock", async () => {
    const run = machine();
    const [timed, next] = [run(jobOf({ metric: "wall-time" })), run(jobOf())];
    expect(await statesOf(timed, next)).toEqual(["on the GPU", "queued"]);
  });

  it("confirm a verdict in the order asked for, whichever is ready first", async () => {
    const [run, job] = [machine(), jobOf()];
    const [slow, quick] = [run(job, { turn: "alone" }, settled()), run(job, { turn: "alone" })];
    await settled();
    expect(await statesOf(slow, quick)).toEqual(["on the GPU", "starting"]);
  });

  it("give up their place when they are cancelled", async () => {
    const [run, job] = [machine(), jobOf({ metric: "wall-time" })];
    const [a, b, c] = [run(job), run(job), run(job)];
    await settled();
    b.cancel();
    await expect(b.result).rejects.toThrow();
    await a.end();
    expect(await statesOf(b, c)).toEqual(["queued", "on the GPU"]);
  });

  it.each([
    [
      "ran out of memory",
      { ...exited(1), stderr: "torch.OutOfMemoryError: CUDA out of memory" },
      true,
      "starting",
    ],
    ["coped with too little memory", { ranOutOfGpuMemory: true }, true, "starting"],
    ["went over the time limit", { ending: { kind: "over-limit", limit: "time" } }, true, "queued"],
    ["was stopped by its own timeout", exited(124), true, "queued"],
    ["failed an assertion", { ...exited(1), stderr: "AssertionError" }, false, "on the GPU"],
  ])("decide on a repeat of a shared run that %s", async (_, facts, isRepeated, later) => {
    const [run, job] = [machine(), jobOf()];
    const [a, b] = [run(job), run(job)];
    await settled();
    expect((await a.end(facts)).repeatNote !== undefined).toBe(isRepeated);
    expect(await statesOf(b, run(job))).toEqual(["on the GPU", later]);
  });

  it("count a lone run's lack of memory as its own", async () => {
    const only = machine()(jobOf());
    await settled();
    expect((await only.end({ ...exited(1), ranOutOfGpuMemory: true })).repeatNote).toBeUndefined();
  });
});
