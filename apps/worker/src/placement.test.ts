import { parseRequest } from "@cubisect/model";
import { describe, expect, it } from "vitest";
import { HARDWARE_WAIT_MS, Placement } from "./placement.ts";

const gpu = (uuid, model = "H100", more = {}) => ({
  uuid,
  model,
  arch: "sm_90",
  driver: "580",
  cuda: "13.0",
  healthy: true,
  ...more,
});
const worker = (id, gpus = [], more = {}) => ({
  id,
  host: id,
  platform: "g++ 12",
  state: "online",
  gpus,
  ...more,
});
const siteOf = ({ id, host, platform, gpus }) => ({ workerId: id, host, platform, gpu: gpus[0] });

function placement(options = {}, fleet = []) {
  return new Placement(
    parseRequest({ files: { "a.cu": "int main() {}" }, toolkit: "12..13", ...options }),
    {},
    fleet,
  );
}

const cpu = worker("cpu");
const h100 = worker("h100", [gpu("a"), gpu("b")]);
const twin = worker("twin", [gpu("c")]);
const a100 = worker("a100", [gpu("d", "A100", { arch: "sm_80" })]);

describe("before any trial", () => {
  it("a report goes to a GPU if any of its readings runs the program", () => {
    const options = { buildOnly: true, readings: [{ toolkit: "12..13" }] };
    expect(placement(options).route([cpu, twin])).toMatchObject({ workers: ["twin"], gpus: ["c"] });
  });

  it("a run waits for the GPU workers that are expected, and a build does not", () => {
    const route = (options) =>
      new Placement(
        parseRequest({ files: { "a.cu": "int main() {}" }, toolkit: "12..13", ...options }),
        {},
        [],
        true,
      );
    expect(route({}).route([cpu])).toMatchObject({ workers: [], waiting: "No worker with a GPU is online." });
    expect(route({}).route([cpu, twin])).toMatchObject({ workers: ["twin"] });
    expect(route({ buildOnly: true }).route([cpu])).toMatchObject({ workers: ["cpu"] });
  });

  it.each([
    [
      "a run goes to every GPU of a kind",
      {},
      [cpu, h100, twin],
      { workers: ["h100", "twin"], gpus: ["a", "b", "c"] },
    ],
    ["with no GPU registered, a run goes to the others", {}, [cpu], { workers: ["cpu"] }],
    ["a build goes anywhere", { buildOnly: true }, [cpu, h100], { workers: ["cpu", "h100"] }],
    ["--arch never routes", { arch: "sm_80" }, [h100], { workers: ["h100"] }],
    ["--gpu picks", { gpu: "a100" }, [cpu, h100, a100], { workers: ["a100"] }],
    [
      "--gpu waits",
      { gpu: "B200" },
      [h100],
      { workers: [], waiting: "No worker has a GPU that matches B200." },
    ],
    ["timings come from one GPU", { metric: "kernel-time" }, [h100, twin], { gpus: [expect.any(String)] }],
    [
      "an unhealthy GPU gets nothing",
      {},
      [worker("w", [gpu("a", "H100", { healthy: false }), gpu("b")])],
      { gpus: ["b"] },
    ],
    ["a GPU worker that is restarting is waited for", {}, [cpu, { ...h100, state: "lost" }], { workers: [] }],
  ])("%s", (_, options, fleet, route) => {
    expect(placement(options, fleet).route(fleet, options.gpu)).toMatchObject(route);
  });

  it("all workers build for one architecture", () => {
    expect(placement({ buildOnly: true }, [cpu, a100, h100]).hardware.arch).toBe("sm_80");
  });
});

describe("after a trial on an H100", () => {
  const bound = () => {
    const job = placement();
    expect(job.accept(siteOf(h100), undefined, h100.gpus[0])).toBe("bound");
    return job;
  };

  it.each([
    ["another model", a100],
    ["another driver", worker("old", [gpu("e", "H100", { driver: "550" })])],
    ["another host compiler", { ...twin, platform: "g++ 13" }],
  ])("%s gets no trial, and gives no evidence", (_, other) => {
    const job = bound();
    expect(job.route([h100, other], undefined).workers).toEqual(["h100"]);
    expect(job.accept(siteOf(other), undefined, other.gpus[0])).toBe("refused");
  });

  it("a job waits for that hardware, and then starts over on other", () => {
    const job = bound();
    expect(job.route([a100], undefined, 0)).toMatchObject({
      waiting: expect.stringContaining("H100"),
      mustRestart: false,
    });
    expect(job.route([cpu], undefined, HARDWARE_WAIT_MS + 1).mustRestart).toBe(false);
    expect(job.route([a100], undefined, HARDWARE_WAIT_MS + 1).mustRestart).toBe(true);
  });
});

it("a failed build binds a job to its host compiler, and not to a GPU", () => {
  const job = placement();
  job.accept(siteOf(h100), undefined, undefined);
  expect(job.route([a100, { ...twin, platform: "g++ 13" }], undefined).workers).toEqual(["a100"]);
  expect(job.accept(siteOf(a100), undefined, a100.gpus[0])).toBe("bound");
  expect(job.hardware.bound).toHaveLength(1);
});
