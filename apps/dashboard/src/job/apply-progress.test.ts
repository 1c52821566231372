import { expect, it } from "vitest";
import { applyProgress } from "./apply-progress.ts";

const started = (number) => ({ type: "started", number, level: "axis", candidate: "a" });
const ended = (number, outcome) => ({ type: "trial", trial: { number, outcome } });
const search = (level, total) => ({ type: "search", search: { level, total } });
const after = (...events) => events.reduce(applyProgress, { trials: [], searches: [] });

it("keeps trials in order, and replaces one that is judged anew", () => {
  expect(after(ended(2, "fail"), ended(1, "pass"), ended(2, "other-failure")).trials).toEqual([
    { number: 1, outcome: "pass" },
    { number: 2, outcome: "other-failure" },
  ]);
});

it("counts a trial as under way until it ends or is dropped, however often it is told", () => {
  const events = [started(1), started(2), started(3), started(3), ended(1, "pass"), started(1)];
  expect(after(...events, { type: "dropped", number: 2 }).underWay).toMatchObject([{ number: 3 }]);
});

it("keeps each level's newest search in its place", () => {
  expect(after(search("axis", 1), search("commit", 2), search("axis", 3)).searches).toEqual([
    { level: "axis", total: 3 },
    { level: "commit", total: 2 },
  ]);
});
