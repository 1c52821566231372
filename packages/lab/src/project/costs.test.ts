import { expect, it } from "vitest";
import { buildCosts } from "./costs.ts";

const FILES = { a: "a.cpp", b: "b.cu", h: "lib.hpp", d: "manual.md", x: "unused.cpp" };

it.each([
  ["a source that changes once has been compiled on one side or the other", ".ab", [], [0, 0, 0]],
  ["a source that changes twice is new in between", ".adda", [], [0, 0.5, 0.5, 0.5, 0]],
  ["a header that changes twice makes every source new", ".hdh", [], [0, 1, 1, 0]],
  ["a header leaves only one side to take objects from", ".ahbd", [], [0, 0.5, 0.5, 0, 0]],
  ["a commit that was built serves its neighbours", ".adda", [2], [0, 0, 0, 0, 0]],
  ["files that the build does not read cost nothing", ".xdx", [], [0, 0, 0, 0]],
])("%s", (_, history, built, costs) => {
  const edges = [...history].slice(1).map((letter, at) => ({
    commit: at + 1,
    parent: at,
    changed: [FILES[letter]],
    appeared: [],
    sweeping: false,
  }));
  expect(buildCosts(history.length, edges, built, ["a.cpp", "b.cu", "lib.hpp"])).toEqual(costs);
});
