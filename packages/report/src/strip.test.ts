import { expect, it } from "vitest";
import { stripOf } from "./strip.ts";

const plain = new Proxy({}, { get: () => (text) => text });

it.each([
  ["keeps the results of reused trees that a clean one agrees with", "fail", "a  ✗ ✗ ✗  c"],
  ["drops the results of reused trees once a clean one disagrees", "pass", "a  · ✓ ✗  c"],
])("%s", (_, outcome, marks) => {
  const points = [..."abc"].map((candidate, position) => ({ candidate, position }));
  const trials = [
    ["a", "fail", true],
    ["b", "fail", true],
    ["b", outcome, false],
    ["c", "fail", false],
  ].map(([candidate, outcome, reusedTree]) => ({
    level: "axis",
    candidate,
    outcome,
    observation: { reusedTree },
  }));
  const { cells } = stripOf({ level: "axis", axis: "commit", total: 3, points }, trials, undefined, plain);
  expect(cells[1]).toBe(marks);
});
