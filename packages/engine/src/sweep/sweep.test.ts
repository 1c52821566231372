import { expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { LETTERS, printed } from "../testing/observations.ts";
import { requestFor, ScriptedLab } from "../testing/scripted-lab.ts";

const axisOf = (kind, name, ids) => ({ kind, name, candidates: ids.map((id) => ({ id })), oldEnd: 0 });
const RELEASES = axisOf("package", "julia:CUDA", ["5.7.2", "5.7.3", "5.8.0", "5.8.1"]);
const LISTED = { ...RELEASES, candidates: [{ id: "5.7.2" }, { id: "5.8.1", leftOut: ["5.7.3", "5.8.0"] }] };
const FLAGS = axisOf("flags", "flags", ["-O2", "-O2 --check-bounds=no"]);
const GPUS = axisOf("gpu", "gpu", ["sm_80", "sm_90"]);
const TOOLKITS = axisOf("toolkit", "toolkit", ["12.4", "12.6"]);

/** One row of letters for each candidate of the second axis. */
async function sweep(first, second, rows, { rate = 1, ...options } = {}) {
  const lab = new ScriptedLab({
    plan: { axes: [first, second] },
    observe({ selection }, random) {
      const [column, row] = [first, second].map(({ kind, name, candidates }) =>
        candidates.findIndex(({ id }) => id === (selection.packages?.[name] ?? selection[kind])),
      );
      const letter = rows[row][column];
      return LETTERS[letter === "F" && random() >= rate ? "." : letter];
    },
  });
  return (await investigate(requestFor({ kind: "sweep", ...options }), lab)).verdict;
}

it.each([
  ["only with --check-bounds=no, from 5.8.0:", RELEASES, FLAGS, ["....", "..FF"]],
  ["only without --check-bounds=no:", RELEASES, FLAGS, ["FFFF", "...."]],
  ["only on sm_90:", RELEASES, GPUS, ["....", "F?FF"]],
  ["only from 5.8.0:", RELEASES, GPUS, ["..FF", "..?F"]],
  ["only from one of 2 releases (5.7.3 to 5.8.0):", RELEASES, GPUS, ["..FF", ".oFF"]],
  ["only on sm_90, from one of 3 releases (5.7.3 to 5.8.1):", RELEASES, GPUS, ["....", ".??F"]],
  ["only until one of 2 releases (5.7.3 to 5.8.0):", RELEASES, GPUS, ["B?..", "B?.."]],
  ["only from 5.7.3 until one of 2 releases (5.8.0 to 5.8.1):", RELEASES, GPUS, [".B?.", ".B?."]],
  ["only from one of 3 releases between 5.7.2 and 5.8.1:", LISTED, GPUS, [".F", ".F"]],
  ["only up to 5.7.3:", RELEASES, GPUS, ["BB..", "BB.."]],
  ["only from 5.7.3 to 5.8.0:", RELEASES, GPUS, [".FF.", ".FF."]],
  ["only from toolkit 12.6, with CUDA 5.8.0:", RELEASES, TOOLKITS, ["....", "..F."]],
  ["only on sm_90; or from 5.8.1:", RELEASES, GPUS, ["...F", "FFFF"]],
])("says that it fails %s", async (needs, first, second, rows) => {
  const { summary } = await sweep(first, second, rows);
  expect(summary).toContain(needs);
});

it("gives the matrix and the change", async () => {
  expect(await sweep(RELEASES, FLAGS, ["o...", ".?FF"])).toMatchObject({
    kind: "regression",
    changes: [{ from: "5.7.2", to: "5.8.0", suspects: ["5.7.3", "5.8.0"] }],
    matrix: {
      cells: ["other-failure", "pass", "pass", "untestable", "pass", "fail", "pass", "fail"].map(
        (outcome) => ({ outcome }),
      ),
    },
  });
});

it.each([
  ["always-fails", ["FFFF", "FFFF"]],
  ["never-fails", ["....", "...."]],
  ["mixed", ["....", "FFFF"]],
  ["mixed", ["ooFF", "ooFF"]],
  ["inconclusive", ["????", "???F"]],
  ["inconclusive", [".???", "????"]],
  ["inconclusive", ["????", "????"]],
])("may conclude %s", async (kind, rows) => {
  expect((await sweep(RELEASES, GPUS, rows)).kind).toBe(kind);
});

it("repeats lucky passes", async () => {
  expect((await sweep(RELEASES, GPUS, ["....", "FFFF"], { rate: 0.5 })).summary).toMatch(
    /runs only on sm_90:/,
  );
});

it("keeps the cells that its budget allowed", async () => {
  const verdict = await sweep(RELEASES, GPUS, ["....", "...."], { maxTrials: 3 });
  expect(verdict.kind).toBe("inconclusive");
  expect(verdict.matrix.cells).toHaveLength(3);
});

it("blames nothing for output that never repeats", async () => {
  const lab = new ScriptedLab({ history: "....", observe: (_, random) => printed(String(random())) });
  const { verdict } = await investigate(requestFor({ kind: "sweep", outputChanges: true }), lab);
  expect(verdict).toMatchObject({ kind: "inconclusive", changes: [] });
});

const sweepOf = async (script, options = {}) =>
  (await investigate(requestFor({ kind: "sweep", ...options }), new ScriptedLab(script))).verdict;

it.each([
  ["on a line that is not the last to fail", ["..FF", "FFFF"], [["5.8.0"]]],
  ["at another place on each line", [".FFF", "...F"], [["5.7.3"], ["5.8.1"]]],
  ["once, where the lines agree", ["..FF", "..?F"], [["5.8.0"]]],
  ["as widely as a gap on one line demands", ["..FF", ".?FF"], [["5.7.3", "5.8.0"]]],
])("finds a change %s", async (_, rows, suspects) => {
  expect((await sweep(RELEASES, GPUS, rows)).changes.map((change) => change.suspects)).toEqual(suspects);
});

it.each([
  ["an untestable branch", "..?FF", { 2: [0], 3: [1, 2] }, ["2", "3"]],
  ["a branch, and not its merge", "..FFF", { 2: [0], 3: [1, 2] }, ["2"]],
  ["a branch from before the range", "..FFF", { 2: [], 3: [1, 2] }, ["2", "3"]],
])("suspects %s", async (_, history, parents, suspects) => {
  expect((await sweepOf({ history, parents })).changes).toMatchObject([{ suspects }]);
});

it("is mixed where a cell crashes and none prints the pattern", async () => {
  expect(await sweepOf({ history: "..x." }, { match: "wrong" })).toMatchObject({
    kind: "mixed",
    summary: "It passed one trial in 3 of 4 environments, and fails in another way in 1.",
  });
});

it("takes its confidence from the trials, and reruns until it has enough", async () => {
  const confidenceAt = async (confidence, history = ".F") =>
    (await sweepOf({ history }, { confidence })).changes[0].confidence;
  expect(await confidenceAt(0.5)).toBeGreaterThan(0.9);
  expect(await confidenceAt(0.5)).toBeLessThan(0.9999);
  expect(await confidenceAt(0.9999)).toBeGreaterThanOrEqual(0.9999);
  expect(await confidenceAt(0.5, ".B")).toBe(1);
});

it("blames nothing for a failure that never comes back", async () => {
  let runs = 0;
  const observe = ({ selection }) => LETTERS[selection.toolkit === "1" && runs++ === 0 ? "F" : "."];
  expect(await sweepOf({ history: "..", observe })).toMatchObject({ kind: "inconclusive", changes: [] });
});
