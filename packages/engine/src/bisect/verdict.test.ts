import { expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { requestFor, ScriptedLab } from "../testing/scripted-lab.ts";

const bisect = async (script, options = {}) =>
  (await investigate(requestFor({ drill: false, ...options }), new ScriptedLab(script))).verdict;

const OPEN = { oldEnd: undefined };
const SHALLOW = { oldEnd: undefined, cutOff: "the clone is shallow" };

it.each([
  ["????F", {}, "inconclusive", "the only one that could be tested, but the old end may still work"],
  ["F????", {}, "inconclusive", "says nothing of the rest of the range"],
  ["????.", {}, "inconclusive", "says nothing of the rest of the range"],
  ["????F", OPEN, "inconclusive", "says nothing of the rest of the range"],
  ["??FFF", {}, "inconclusive", "the old end may still work"],
  ["...??", {}, "inconclusive", "the new end may still fail"],
  ["FFF??", {}, "always-fails", "nothing newer gave evidence"],
  ["??...", {}, "never-fails", "nothing older gave evidence"],
  ["??FFF", OPEN, "always-fails", "nothing older gave evidence"],
  ["FFFFF", SHALLOW, "inconclusive", "because the clone is shallow"],
  [".....", SHALLOW, "inconclusive", "because the clone is shallow"],
  ["..FFF", SHALLOW, "regression", "from toolkit 2"],
])("%s with %j is %s", async (history, axis, kind, words) => {
  expect(await bisect({ history, axis })).toMatchObject({ kind, summary: expect.stringContaining(words) });
});

const candidates = [{ id: "0" }, { id: "1", leftOut: [] }, { id: "2", leftOut: ["a", "b"] }];

it.each([
  ["commit", "..F", "fails from one of 3 commits between 1 and 2", ["a", "b", "2"]],
  ["commit", "BB.", "is fixed in one of 3 commits between 1 and 2", ["a", "b", "2"]],
  ["commit", ".?F", "fails from one of 4 commits between 0 and 2", ["1", "a", "b", "2"]],
  ["toolkit", "..F", "fails from one of 3 toolkits between 1 and 2", ["a", "b", "2"]],
])("a list of %ss, %s, suspects what it leaves out", async (kind, history, words, suspects) => {
  const { summary, changes, notes } = await bisect({ history, axis: { kind, name: kind, candidates } });
  expect(summary).toContain(words);
  expect(changes).toMatchObject([{ suspects }]);
  expect(changes[0].commit).toBeUndefined();
  expect(notes.join()).toContain("Bisect the range between them");
});

it("a list names a commit that follows its parent", async () => {
  const { changes, notes } = await bisect({
    history: ".BB",
    axis: { kind: "commit", name: "commit", candidates },
    parents: {},
  });
  expect([changes, notes]).toMatchObject([[{ suspects: ["1"], commit: "1" }], []]);
});

it("counts what a list leaves out among the candidates that are left", async () => {
  const { narrowed } = await bisect({ history: "..F", axis: { candidates } }, { maxTrials: 1 });
  expect(narrowed).toEqual({ from: "0", to: "2", candidates: 4 });
});

it("says that --first-parent did not look inside a merge", async () => {
  const lab = new ScriptedLab({ history: "..F", parents: {} });
  lab.describe = async (_, hash) => ({ hash, parents: ["1", "branch"] });
  const { verdict } = await investigate(requestFor({ drill: false, firstParent: true }), lab);
  expect(verdict.notes.join()).toContain(
    "2 is a merge, and the commits that it brought in were not searched",
  );
});
