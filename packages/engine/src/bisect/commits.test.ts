import { expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { exited } from "../testing/observations.ts";
import { requestFor, ScriptedLab } from "../testing/scripted-lab.ts";
import { ScriptedRepository } from "../testing/scripted-repository.ts";

async function bisect(lab, earlier = []) {
  const { verdict, trials } = await investigate(requestFor({ drill: false }), lab, { earlier });
  return { ...verdict, trials, tested: [...new Set(trials.map(({ candidate }) => Number(candidate)))] };
}

it("builds commits that touch nothing the build reads only as possible sides of the change", async () => {
  const edits = "-zza-zzazzzazzazzz";
  const { changes, tested } = await bisect(new ScriptedRepository({ history: ".......BBBBBBBBBBB" }, edits));
  expect(changes).toMatchObject([{ from: "6", to: "7", suspects: ["7"] }]);
  expect(tested.filter((at) => edits[at] !== "a").sort((a, b) => a - b)).toEqual([0, 6, 10, 17]);
});

it("needs only the ends and the two sides where one commit matters", async () => {
  const { changes, tested } = await bisect(new ScriptedRepository({ history: ".....FFF" }, "-zzzzazz"));
  expect(changes).toMatchObject([{ from: "4", to: "5" }]);
  expect(tested.sort()).toEqual([0, 4, 5, 7]);
});

it("finds a culprit in a header that neither end reads", async () => {
  const reads = (at) => (at >= 2 && at < 8 ? "ab" : "a");
  const { changes } = await bisect(new ScriptedRepository({ history: ".....BBBBB" }, "-zazzbzzaz", reads));
  expect(changes).toMatchObject([{ from: "4", to: "5" }]);
});

it("skips nothing on the word of a build that left no footprint", async () => {
  const reads = (at) => (at < 5 ? "a" : undefined);
  const lab = new ScriptedRepository({ history: ".....BBBB" }, "-zazzazzz", reads);
  expect((await bisect(lab)).changes).toMatchObject([{ from: "4", to: "5" }]);
  const blind = new ScriptedRepository({ history: ".....BBBB" }, "-zzzzzzzz", () => undefined);
  expect((await bisect(blind)).changes).toMatchObject([{ from: "4", to: "5" }]);
});

it("counts skipped commits among the suspects where none could be tested", async () => {
  const { changes } = await bisect(new ScriptedRepository({ history: "..oooBBB" }, "-zazzazz"));
  expect(changes).toMatchObject([{ from: "1", to: "5", suspects: ["2", "3", "4", "5"] }]);
});

it("blames a merge that takes a stale branch's side", async () => {
  // The branch 3 ─ 4 left before the old end, 1, had fixed the bug.
  const script = { history: "B..BBBB", parents: { 3: [0], 5: [2, 4] }, axis: { oldEnd: 1 } };
  const lab = new ScriptedRepository(script, "-azazzz");
  expect((await bisect(lab)).changes).toMatchObject([{ kind: "regression", from: "2", to: "5" }]);
});

it("regroups earlier trials, which have no footprint", async () => {
  const made = () => new ScriptedRepository({ history: ".......BBBBBBBBBBB" }, "-zza-zzazzzazzazzz");
  const { trials, changes } = await bisect(made());
  expect((await bisect(made(), trials)).changes).toMatchObject([
    { from: changes[0].from, to: changes[0].to },
  ]);
});

const history = ".".repeat(40).padEnd(100, "B");

it("stops builds after the step that fails, but builds the last good commit in full", async () => {
  const { changes, trials } = await bisect(new ScriptedLab({ history, parents: {} }));
  const full = trials.filter(({ order }) => !order.stopAfter).map(({ candidate }) => candidate);
  expect(changes).toMatchObject([{ from: "39", to: "40" }]);
  expect(full).toContain("39");
  expect(full.length).toBeLessThan(trials.length / 2);
});

it("does not call a commit good that fails later in the build", async () => {
  const letters = {
    L: exited(1, { stage: "build", errors: [{ kind: "link-error", message: "undefined reference to `f'" }] }),
  };
  const lab = new ScriptedLab({ history: history.replace("..B", "LLB"), letters, parents: {} });
  expect((await bisect(lab)).changes).toMatchObject([{ from: "37", suspects: ["38", "39", "40"] }]);
});

it("builds releases in full", async () => {
  const { trials } = await bisect(new ScriptedLab({ history }));
  expect(trials.filter(({ order }) => order.stopAfter)).toEqual([]);
});

it("shows the culprit's chance as its own, though most commits were skipped", async () => {
  const lab = new ScriptedRepository(
    { history: ".".repeat(605).padEnd(1000, "B") },
    "z".repeat(605).concat("a"),
  );
  const views = [];
  await investigate(requestFor({ drill: false }), lab, {
    report: ({ search }) => search && views.push(search),
  });
  expect(views.at(-1).points.filter(({ position }) => position === 604 || position === 605)).toMatchObject([
    { probability: 0 },
    { probability: expect.closeTo(1) },
  ]);
});

it.each([
  ["the branch", "..BBBBBBBB.....BB"],
  ["its merge", "..BBBBBBBBBB...BB"],
])("goes on past a side branch's bug that %s has mended", async (_, history) => {
  // The branch is 1 to 11. The trunk is 0, 12 and, from the merge at 13, the rest.
  const { changes } = await bisect(new ScriptedLab({ history, parents: { 12: [0], 13: [12, 11] } }));
  expect(changes.at(-1)).toMatchObject({ kind: "regression", suspects: ["15"] });
});
