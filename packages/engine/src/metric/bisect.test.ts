import { Verdict } from "@cubisect/model";
import { describe, expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { observed } from "../testing/observations.ts";
import { requestFor, seededRandom } from "../testing/scripted-lab.ts";
import { measuredLab, measureJob } from "./testing/measured-lab.ts";

const spills = { metric: "spill-bytes" };
const timed = { metric: "kernel-time" };
const listed = (options, values, script) => measureJob(options, values.length, (at) => values[at], script);
const places = ({ changes }) => changes.map(({ kind, from, to }) => `${kind} ${from}>${to}`);
const noisy = (level, noise) => {
  const random = seededRandom(1);
  return (at, run) => {
    const value = level(at, run);
    return typeof value === "number"
      ? value * (1 + noise * (random() + random() + random() - 1.5) * 2)
      : value;
  };
};
const stepAt = (step, size) => (at) => (at < step ? 1e-3 : 1e-3 * (1 + size));

describe("a metric of the build", () => {
  it("has each of its steps found with one build of each candidate", async () => {
    const { verdict, trials } = await listed(spills, [16, 12, 12, 12, 12, 88, 88, 32, 32, 28, 28, 28]);
    expect(places(verdict)).toEqual(["fix 0>1", "regression 4>5", "fix 6>7", "fix 8>9"]);
    expect(verdict.kind).toBe("regression");
    expect(verdict.changes[1]).toMatchObject({
      ratio: 88 / 12,
      levels: { from: 12, to: 88 },
      suspects: ["5"],
    });
    expect(verdict.summary).toContain("rises by 633% at toolkit 5");
    expect(trials).toHaveLength(12);
  });

  it("blames no one commit of a list", async () => {
    const { verdict } = await listed({ ...spills, kind: "sweep" }, [16, 32], {
      axis: { kind: "commit", name: "commit", candidates: [{ id: "0" }, { id: "1", leftOut: ["a", "b"] }] },
    });
    expect(verdict.summary).toContain("rises by 100% between commit 0 and 1");
    expect(verdict.changes).toMatchObject([{ suspects: ["a", "b", "1"] }]);
  });

  it.each([
    ["a level of 0", spills, [0, 0, 8], { kind: "regression", ratio: null, levels: { from: 0, to: 8 } }],
    ["a fall to 0", spills, [8, 0], { kind: "fix", ratio: 0 }],
    ["a rise for the better", { ...spills, higherIsBetter: true }, [8, 16], { kind: "fix", ratio: 2 }],
    ["a candidate that does not build", spills, [8, "B", "?", 16], { suspects: ["1", "2", "3"] }],
  ])("%s", async (_, options, values, change) => {
    expect((await listed(options, values)).verdict.changes).toMatchObject([change]);
  });

  it("moves an untestable end inward, and says so", async () => {
    const { verdict } = await listed(spills, [8, 8, 8, "?"]);
    expect(verdict).toMatchObject({
      kind: "no-change",
      notes: [expect.stringMatching(/ends at 2, as 3 gives no/)],
    });
  });
});

describe("a timing", () => {
  it("has a 1% step in 64 commits placed with at most 3 runs of each", async () => {
    for (const parallel of [1, 2, 8]) {
      const { verdict, trials } = await measureJob(timed, 64, noisy(stepAt(41, 0.01), 1e-4), { parallel });
      const [{ to, interval }] = verdict.changes;
      expect([to, interval[0] < 1.01, interval[1] > 1.01]).toEqual(["41", true, true]);
      const runs = trials.map(
        ({ candidate }) => trials.filter((other) => other.candidate === candidate).length,
      );
      expect(Math.max(...runs)).toBeLessThanOrEqual(3);
    }
  });

  it("says what a verdict of no change rules out, which is less on a small budget", async () => {
    const flat = () => noisy(() => 1, 0.02);
    const [full, short] = await Promise.all(
      [2000, 60].map((maxTrials) => measureJob({ ...timed, maxTrials }, 50, flat())),
    );
    expect(full.verdict).toMatchObject({ kind: "no-change", ruledOut: 0.01, notes: [] });
    expect(short.verdict).toMatchObject({ kind: "no-change", notes: [expect.stringContaining("60 trials")] });
    expect(short.verdict.ruledOut).toBeGreaterThan(0.02);
  });

  it("names no culprit when the budget ends first", async () => {
    const { verdict } = await measureJob({ ...timed, maxTrials: 23 }, 5000, noisy(stepAt(3141, 0.1), 1e-4));
    expect(verdict).toMatchObject({ kind: "inconclusive", changes: [], narrowed: expect.anything() });
  });

  it("calls a drift a drift", async () => {
    const { verdict } = await measureJob(
      timed,
      100,
      noisy((at) => 1 + at / 1000, 1e-3),
    );
    expect(verdict.changes).toMatchObject([{ drift: true, from: "0", to: "99" }]);
    expect(verdict.summary).toMatch(/drifts up by .* over 99 toolkits/);
  });

  it.each([false, true])("counts a timeout as slow (higher is better: %s)", async (higherIsBetter) => {
    const { verdict } = await measureJob(
      { ...timed, higherIsBetter },
      20,
      noisy((at) => (at < 7 ? 1 : "h"), 1e-3),
    );
    expect(Verdict.parse(verdict).changes).toMatchObject([{ kind: "regression", to: "7", ratio: null }]);
    expect(verdict.summary).toBe("kernel-time goes over the time limit at toolkit 7.");
  });

  it.each([
    ["crashes at the new end", (at) => (at < 7 ? 1 : "x")],
    ["faults of the GPU with exit code 0", (at) => (at < 7 ? 1 : "F")],
    ["a crash now and then", (_, run) => (run % 5 === 2 ? "x" : 1)],
  ])("takes %s for no evidence", async (_, level) => {
    const { verdict } = await measureJob(timed, 20, noisy(level, 1e-4));
    expect(verdict.kind).toBe("no-change");
    expect(verdict.notes.join()).toContain("neither fast nor slow");
  });

  it.each([
    ["every run times out", timed, "h", /Raise --timeout/],
    [
      "the metric is misspelt",
      { metric: "speed" },
      observed({ metrics: { sped: 1 } }),
      /no metric speed, only sped/,
    ],
    ["the metric is a word of JavaScript's", { metric: "constructor" }, observed(), /no metric constructor/],
    ["nothing builds", timed, "B", /has no member/],
    ["the GPU is always shared", timed, observed({ disturbed: "shared" }), /was shared in 30 runs in a row/],
  ])("is inconclusive where %s", async (_, options, result, summary) => {
    const { verdict } = await measureJob(options, 5, () => result);
    expect(verdict).toMatchObject({ kind: "inconclusive", summary: expect.stringMatching(summary) });
  });

  it("drops samples from a throttled GPU, and counts them", async () => {
    const slowed = observed({ metrics: { "kernel-time": 2 }, disturbed: "throttled" });
    const { verdict } = await measureJob(
      timed,
      10,
      noisy((_, run) => (run >= 3 && run < 9 ? slowed : 1), 1e-4),
    );
    expect(verdict).toMatchObject({
      kind: "no-change",
      notes: ["Samples were dropped: 6 while the GPU was throttled."],
    });
  });

  it("never takes another GPU's timings into the series", async () => {
    const on = (uuid, value) => observed({ metrics: { "kernel-time": value }, gpu: { uuid, driver: "580" } });
    const { verdict } = await measureJob(timed, 10, (at) => (at < 5 ? on("a", 1) : on("b", 2)));
    expect(verdict).toMatchObject({ kind: "inconclusive", changes: [] });
  });

  it("leaves each candidate's first wall time out", async () => {
    const warm = new Set();
    const level = (at) => (warm.has(at) ? 1 : warm.add(at) && 1 + at);
    const { verdict } = await measureJob({ metric: "wall-time" }, 6, noisy(level, 1e-4));
    expect(verdict.kind).toBe("no-change");
  });

  it("names the kernel that moved, though its name holds a version", async () => {
    const run = (namespace, seconds, registers, spillBytes) =>
      observed({
        metrics: { "kernel-time": seconds + 1 },
        kernels: [
          { name: "fill", seconds: 1, registers: 8 },
          { name: `cub::${namespace}::scan`, seconds: 0, registers: 8 },
          { name: `cub::${namespace}::sort`, seconds, registers, spillBytes },
        ],
      });
    const { verdict } = await listed(timed, [
      run("CUB_200200_900_NS", 1, 32, 0),
      run("CUB_200500_900_NS", 2, 64, 88),
    ]);
    expect(verdict.changes[0].kernels).toEqual([
      {
        name: "cub::CUB_200500_900_NS::sort",
        seconds: { from: 1, to: 2 },
        registers: { from: 32, to: 64 },
        spillBytes: { from: 0, to: 88 },
      },
    ]);
  });

  it("resumes from stored trials without running them again", async () => {
    const request = requestFor({ ...timed, drill: false });
    const first = await investigate(request, measuredLab("kernel-time", 40, noisy(stepAt(9, 0.1), 0.01)));
    const lab = measuredLab("kernel-time", 40, () => "x");
    expect((await investigate(request, lab, { earlier: first.trials })).verdict).toEqual(first.verdict);
    expect(lab.orders).toEqual([]);
  });
});

describe("runs that are three times as slow", () => {
  const job = (shareAt, seed, options = {}) => {
    const random = seededRandom(seed);
    const value = (at) => (random() < shareAt(at) ? 3000 : 1000) + 10 * random();
    return measureJob({ metric: "time", ...options }, 60, value);
  };
  const from = (first) => (at) => (at < first ? 0 : 0.35);

  it.each([25, 59])("are a step where they start to be a third of all, at %i", async (first) => {
    const { verdict } = await job(from(first), first);
    expect(places(verdict)).toEqual([`regression ${first - 1}>${first}`]);
    expect(verdict.changes[0].ratio).toBeGreaterThan(1.3);
  });

  it("are not called no change when the budget ends first", async () => {
    for (let seed = 1; seed <= 12; seed++) {
      const { verdict } = await job(from(25), seed, { maxTrials: 60 });
      expect(verdict).toMatchObject({ kind: "inconclusive", changes: [] });
    }
  });

  it("are no step where every candidate has a few", async () => {
    expect((await job(() => 0.03, 1)).verdict.kind).toBe("no-change");
  });
});

describe("a history with merges", () => {
  // 0 ─ 1 ─ 2 ─────── 6 ─ 7
  //      └─ 3 ─ 4 ─ 5 ┘
  const parents = { 3: [1], 6: [2, 5] };

  it.each([
    [
      "a step on the trunk, which the branch lacks",
      [8, 8, 16, 8, 8, 8, 16, 16],
      [{ from: "1", suspects: ["2"] }],
    ],
    ["a step on the branch", [8, 8, 8, 8, 16, 16, 16, 16], [{ from: "3", suspects: ["4"] }]],
    ["a step at the branch's first commit", [8, 8, 8, 16, 16, 16, 16, 16], [{ from: "1", suspects: ["3"] }]],
    ["a step on each", [8, 8, 10, 8, 8, 16, 18, 18], [{ suspects: ["2"] }, { suspects: ["5"] }]],
    ["a step that takes both", [8, 8, 8, 8, 8, 8, 16, 16], [{ from: "2", suspects: ["6"] }]],
    ["a step that the branch took back", [8, 8, 8, 16, 8, 8, 16, 16], [{ from: "2", suspects: ["6"] }]],
    ["a branch that does not build", [8, 8, 8, "B", "B", "B", 16, 16], [{ suspects: ["3", "4", "5", "6"] }]],
  ])("%s", async (_, values, changes) => {
    expect((await listed(spills, values, { parents })).verdict.changes).toMatchObject(changes);
  });

  it.each([
    ["on the new end's branch", [8, 8, 8, 8, 16], ["4"]],
    ["on the old end's own branch", [16, 16, 8, 16, 16], ["1", "2", "0"]],
  ])("an old end that is no ancestor, and a step %s", async (_, values, suspects) => {
    const { verdict } = await listed(spills, values, { parents: { 3: [0] }, axis: { oldEnd: 2 } });
    expect(verdict.changes).toMatchObject([{ kind: "regression", suspects }]);
  });
});
