import { metricNamed } from "@cubisect/model";
import { expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { LETTERS, observed } from "../testing/observations.ts";
import { requestFor } from "../testing/scripted-lab.ts";
import { ScriptedRepository } from "../testing/scripted-repository.ts";

/** `level` gives a commit's value, or a letter of `LETTERS`. */
async function bisect(metric, edits, level, { reads, script, options, earlier } = {}) {
  const { stage, exact } = metricNamed(metric);
  const observe = ({ selection }, random) => {
    const value = level(Number(selection.commit));
    if (typeof value === "string") return LETTERS[value];
    return observed({ stage, metrics: { [metric]: exact ? value : value * (1 + 1e-4 * random()) } });
  };
  const lab = new ScriptedRepository({ history: ".".repeat(edits.length), observe, ...script }, edits, reads);
  const request = requestFor({ metric, drill: false, ...options });
  const { verdict, trials } = await investigate(request, lab, { earlier });
  const tested = [...new Set(trials.map(({ candidate }) => Number(candidate)))].sort((a, b) => a - b);
  return { ...verdict, trials, tested };
}

const stepAt = (step) => (at) => (at < step ? 8 : 16);
/** 300 commits, of which every 50th from the 20th touches what the build reads. */
const sparse = `${"z".repeat(20)}a${"z".repeat(29)}`.repeat(6);

it.each(["registers", "kernel-time", "wall-time", "compile-time", "throughput"])(
  "%s: skips the commits that touch nothing the build reads, but for the old side of the step",
  async (metric) => {
    const { changes, tested, notes } = await bisect(metric, sparse, stepAt(120));
    expect(changes).toMatchObject([
      {
        from: "119",
        to: "120",
        suspects: ["120"],
        sides: { from: { commit: "119" }, to: { commit: "120" } },
      },
    ]);
    expect(tested).toEqual([0, 20, 70, 119, 120, 170, 220, 299]);
    expect(notes).toContain("293 commits of 299 touch no file that the build reads.");
  },
);

it.each(["compile-time", "throughput"])("%s: skips nothing where there is no footprint", async (metric) => {
  const { changes, notes } = await bisect(metric, sparse, stepAt(133), { reads: () => undefined });
  expect(changes).toMatchObject([{ from: "132", to: "133", suspects: ["133"] }]);
  expect(notes).toEqual([]);
});

it("finds a step in a header that neither end reads", async () => {
  const reads = (at) => (at >= 2 && at < 8 ? "ab" : "a");
  const { changes } = await bisect("registers", "-zazzbzzaz", stepAt(5), { reads });
  expect(changes).toMatchObject([{ from: "4", to: "5" }]);
});

it("counts skipped commits among the suspects where none gives a value", async () => {
  const { changes } = await bisect("registers", "-zazzazz", (at) => [8, 8, "B", "B", "B", 16, 16, 16][at]);
  expect(changes).toMatchObject([{ from: "1", to: "5", suspects: ["2", "3", "4", "5"] }]);
});

it("follows a merge into its branch", async () => {
  // The branch is 3 to 6, and 7 merges it into 2.
  const script = { parents: { 3: [0], 7: [2, 6] } };
  const { changes, tested } = await bisect("registers", "-azzzazaz", stepAt(5), { script });
  expect(changes).toMatchObject([{ from: "4", to: "5", suspects: ["5"] }]);
  expect(tested).toEqual([0, 1, 4, 5, 8]);
});

it.each(["registers", "kernel-time"])("%s: needs only the ends where no commit matters", async (metric) => {
  const { kind, summary, tested } = await bisect(metric, "z".repeat(40), () => 8);
  expect([kind, tested]).toEqual(["no-change", [0, 39]]);
  expect(summary).toContain("from commit 0 to 39:");
});

it.each(["registers", "kernel-time"])(
  "%s: stops skipping if such ends differ all the same",
  async (metric) => {
    const { changes, notes } = await bisect(metric, "z".repeat(40), stepAt(23));
    expect([changes, notes]).toMatchObject([[{ from: "22", to: "23" }], []]);
  },
);

it.each([
  ["registers", 110],
  ["registers", 130],
  ["kernel-time", 119],
  ["kernel-time", 121],
])("%s: finds a step at %i, in a skipped commit near one that the build reads", async (metric, step) => {
  const { changes } = await bisect(metric, sparse, stepAt(step));
  expect(changes).toMatchObject([{ from: String(step - 1), suspects: [String(step)] }]);
});

it("does not blame a merge for a step in a skipped commit of its branch", async () => {
  const script = { parents: { 3: [0], 7: [2, 6] } };
  const { changes } = await bisect("registers", "-azazzzaz", stepAt(5), { script });
  expect(changes).toMatchObject([{ from: "4", suspects: ["5"] }]);
});

it("searches the last 64 commits of an open range", async () => {
  const script = { axis: { oldEnd: undefined } };
  const { changes, tested, notes } = await bisect("registers", sparse, stepAt(270), { script });
  expect([changes, tested]).toMatchObject([[{ from: "269", to: "270" }], [236, 269, 270, 299]]);
  expect(notes.join()).toContain("Only the last 64 commits");
});

it("measures every commit of a sweep", async () => {
  const { changes, tested } = await bisect("registers", "-zzazz", stepAt(3), { options: { kind: "sweep" } });
  expect([changes, tested]).toMatchObject([[{ from: "2", to: "3" }], [0, 1, 2, 3, 4, 5]]);
});

it("goes on from earlier trials, which have no footprint", async () => {
  const { trials } = await bisect("kernel-time", sparse, stepAt(120), { options: { maxTrials: 5 } });
  const { changes } = await bisect("kernel-time", sparse, stepAt(120), { earlier: trials });
  expect(changes).toMatchObject([{ from: "119", to: "120" }]);
});
