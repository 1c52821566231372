import { range } from "d3-array";
import { expect, it } from "vitest";
import { randomFrom, sampler } from "../../../search/src/steps/testing/simulate.ts";
import { exited, LETTERS } from "../testing/observations.ts";
import { compareJob } from "./testing/suite-lab.ts";

const kinds = ({ comparisons }) => Object.fromEntries(comparisons.map(({ metric, kind }) => [metric, kind]));

it("finds the 5% changes among 200 noisy benchmarks, and no others", async () => {
  const measure = sampler({ count: 2, level: () => 1, noise: 0.02, spikes: 0.03 }, 1);
  const factors = { b7: 1.05, b80: 1.05, b199: 0.95 };
  const { verdict } = await compareJob((side, run) => ({
    metrics: Object.fromEntries(
      range(200).map((at) => [`b${at}`, measure(side, run) * (factors[`b${at}`] ?? 1) ** side]),
    ),
  }));
  const moved = verdict.comparisons.filter(({ kind }) => kind !== "no-change");
  expect(kinds({ comparisons: moved })).toEqual({ b7: "regression", b80: "regression", b199: "fix" });
  expect(moved[0].interval[0]).toBeLessThan(1.05);
  expect(moved[0].interval[1]).toBeGreaterThan(1.05);
  expect(verdict.summary).toMatch(
    /of 200 benchmarks, 2 got worse \(most of all b(7|80), \+\d\.\d%\), 1 got better/,
  );
});

it("gives no percentage for a change from below zero, and ranks a fall to zero or below highest", async () => {
  const { verdict } = await compareJob((side) => ({
    metrics: { loss: side ? -5 : -10, sort: side ? 1 : 2, drift: side ? -1 : 1 },
  }));
  expect(verdict.comparisons[0]).toMatchObject({
    kind: "regression",
    ratio: null,
    levels: { from: -10, to: -5 },
  });
  expect(verdict.summary).toContain("1 got worse (loss) and 2 got better (most of all drift, −200.0%)");
});

it("stops after five rounds where nothing is unsure, and takes turns", async () => {
  const { verdict, trials } = await compareJob(() => ({ metrics: { sort: 2, idle: 0, "wall-time": 9 } }));
  expect(verdict).toMatchObject({ kind: "no-change", ruledOut: 0.01 });
  expect(verdict.comparisons).toMatchObject([
    { metric: "sort", ratio: 1, interval: [1, 1] },
    { metric: "idle", ratio: 1 },
  ]);
  expect(trials.map(({ candidate }) => candidate).join("")).toBe("0110011001");
});

it.each([
  ["a machine that slows down", ({ normal }, run) => (1 + 0.004 * run) * (1 + 0.002 * normal())],
  ["two speeds", ({ uniform }) => (uniform() < 0.5 ? 1 : 1.3)],
  ["a coarse clock", ({ normal }) => Math.round(10.5 + 0.3 * normal())],
])("raises no alarm over %s", async (_, draw) => {
  const random = randomFrom(3);
  const { verdict } = await compareJob(
    (_side, run) => ({
      metrics: Object.fromEntries(range(40).map((at) => [`b${at}`, draw(random, run)])),
    }),
    { maxTrials: 60 },
  );
  expect(verdict.comparisons.filter(({ kind }) => kind === "regression" || kind === "fix")).toEqual([]);
});

it("finds a change on a machine that slows down by more than that", async () => {
  const { verdict } = await compareJob((side, run) => ({
    metrics: { sort: (1 + 0.01 * run) * 1.05 ** side },
  }));
  expect(verdict.comparisons).toMatchObject([{ kind: "regression", ratio: expect.closeTo(1.05, 2) }]);
});

it("takes a fall in a rate for a regression, and leaves counters out unless they are asked for", async () => {
  const results = (side) => ({
    metrics: { copy: 1 + side, "copy:bytes_per_second": 8 - side, train: 90 - 9 * side },
    units: { copy: "s", "copy:bytes_per_second": "B/s", train: "img/s" },
  });
  expect(kinds((await compareJob(results)).verdict)).toEqual({ copy: "regression", train: "regression" });
  expect(kinds((await compareJob(results, { metric: "*:bytes*" })).verdict)).toEqual({
    "copy:bytes_per_second": "regression",
  });
});

it("does not take the scope of a C++ name for the colon of a counter", async () => {
  const results = () => ({ metrics: { "cub::sort": 1, "cub::sort:cpu_time": 1 } });
  expect(kinds((await compareJob(results, { metric: "cub::*" })).verdict)).toEqual({
    "cub::sort": "no-change",
  });
});

it("compares the kernels of a program that reports nothing", async () => {
  const results = (side) => ({
    metrics: { "gpu-time": 3 + side },
    kernels: [
      { name: "scan<int*>", seconds: 1 + side },
      { name: "fill", seconds: 2 },
      { name: "unused", registers: 8 },
    ],
  });
  expect(kinds((await compareJob(results)).verdict)).toEqual({
    "scan<int*>": "regression",
    fill: "no-change",
  });
  expect(kinds((await compareJob(results, { kernel: "fill" })).verdict)).toEqual({ fill: "no-change" });
  expect(kinds((await compareJob(results, { metric: "gpu-*" })).verdict)).toEqual({
    "gpu-time": "regression",
  });
});

it("builds each side once for an exact metric", async () => {
  const results = (side) => ({ stage: "build", metrics: { registers: 32 + 8 * side } });
  const { verdict, trials } = await compareJob(results, { metric: "registers" });
  expect(verdict.comparisons).toMatchObject([
    { kind: "regression", ratio: 1.25, levels: { from: 32, to: 40 } },
  ]);
  expect(trials).toHaveLength(2);
});

const BOTH = { metrics: { sort: 1, scan: 1 } };
const CRASH = { ...LETTERS.x, metrics: { sort: 1 } };

it.each([
  [
    "crashes half way",
    CRASH,
    "regression",
    /fails with toolkit 1: .*SIGSEGV/,
    { sort: "no-change", scan: "regression" },
  ],
  ["hangs", LETTERS.h, "regression", /fails with toolkit 1/, { sort: "regression", scan: "regression" }],
  [
    "faults and exits with 0",
    { ...LETTERS.F, metrics: { sort: 0.1 } },
    "regression",
    /ILLEGAL/,
    { sort: "regression", scan: "regression" },
  ],
  [
    "lacks a benchmark",
    { metrics: { sort: 1 } },
    "inconclusive",
    /1 disappeared \(scan\)/,
    { sort: "no-change", scan: "inconclusive" },
  ],
  [
    "has a new one",
    { metrics: { sort: 1, scan: 1, more: 1 } },
    "no-change",
    /1 appeared/,
    { sort: "no-change", scan: "no-change", more: "inconclusive" },
  ],
])("reports a new side that %s", async (_, seen, kind, summary, expected) => {
  const { verdict } = await compareJob((side) => (side ? seen : BOTH));
  expect(verdict).toMatchObject({ kind, summary: expect.stringMatching(summary) });
  expect(kinds(verdict)).toEqual(expected);
});

it.each([
  [
    "the new side crashes now and then",
    (side, run) => (side && run > 4 ? CRASH : BOTH),
    /Only 1 had runs that failed/,
  ],
  [
    "the new side does not build",
    (side) => (side ? LETTERS.B : BOTH),
    /Nothing could be measured with toolkit 1: .*no member/,
  ],
  ["both sides crash at once", () => exited(1), /fails before it gives any benchmark/],
  ["nothing is reported", () => ({ metrics: { "wall-time": 1 } }), /--metric wall-time/],
  ["the GPU is always throttled", () => ({ ...BOTH, disturbed: "throttled" }), /throttled in 30 runs/],
])("is inconclusive if %s", async (_, results, summary) => {
  expect((await compareJob(results)).verdict).toMatchObject({
    kind: "inconclusive",
    summary: expect.stringMatching(summary),
  });
});

it("does not call a change that the budget left unconfirmed no change", async () => {
  const { verdict } = await compareJob((side) => ({ metrics: { sort: 1 + 0.03 * side } }), { maxTrials: 10 });
  expect(verdict).toMatchObject({
    kind: "inconclusive",
    notes: [expect.stringContaining("budget of 10 trials")],
  });
});
