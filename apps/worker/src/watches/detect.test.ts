import { expect, it } from "vitest";
import { newFailure, suspectedShift, unsettledShift } from "./detect.ts";
import { nextRelease } from "./points.ts";

/** "a. bF": candidate a passed, then b failed in way F. */
const outcomes = (text) =>
  text.split(" ").map(([candidate, way]) => ({
    candidate,
    outcome: { ".": "pass", "?": "untestable" }[way] ?? "fail",
    failure: /\w/.test(way) ? way : null,
  }));

it.each([
  ["a failure after a pass", "a. b. cF", "b"],
  ["a failure that lasts", "a. bF cF", undefined],
  ["a failure from the start", "aF bF", undefined],
  ["a failure that comes back after a fix", "a. bF c. dF", "c"],
  ["a candidate that fails now and then", "a. bF b. bF", undefined],
  ["a branch that goes back to a commit that failed", "a. bF c. bF", "c"],
  ["a rare failure, seen late", "a. b. bF", "a"],
  ["the only candidate starts to fail", "a. aF", "a"],
  ["another kind of failure", "a. bF cG", "a"],
  ["two kinds in turn", "a. bF cG dF", undefined],
])("%s", (_, text, from) => {
  const points = outcomes(text);
  expect(newFailure(points.slice(0, -1), points.at(-1))).toBe(from);
});

/** "a=10 b=20! c=5@h": `!` marks a baseline, and `@h` another GPU. */
const values = (text) =>
  text.split(" ").map((word) => {
    const [, candidate, value, baseline, series = null] = /(\w)=([\d.]+)(!)?(@\w)?/.exec(word);
    return { candidate, value: Number(value), baseline: Boolean(baseline), series };
  });

it.each([
  ["a first point", "a=10", undefined],
  ["a flat series", "a=10 b=10 c=10.01", undefined],
  ["a shift", "a=10 b=10 c=12", "b"],
  ["a shift that was dealt with", "a=10 b=12! c=12", undefined],
  ["a second shift", "a=10 b=12! c=12 d=10", "c"],
  ["a shift with no new candidate", "a=10 a=10 a=12", undefined],
  ["the same candidate on another GPU", "a=10 a=5@h", undefined],
  ["two GPUs in turn", "a=10 a=5@h b=10 c=5@h d=10", undefined],
  ["a new candidate and a new GPU at once", "a=10 b=10@h", "a"],
])("%s", (_, text, before) => {
  const points = values(text);
  expect(suspectedShift(points.slice(0, -1), points.at(-1), 0.01)).toBe(before);
});

it.each([
  ["is tried with the next point", [{ rerunFrom: "a" }], "a"],
  ["is tried after a point that failed", [{ rerunFrom: "a" }, { outcome: "fail" }], "a"],
  [
    "is over once a later one is settled",
    [{ rerunFrom: "a" }, { rerunFrom: "a", baseline: true }],
    undefined,
  ],
  ["has nothing to compare if the branch went back", [{ rerunFrom: "c" }], undefined],
])("a rerun that settled nothing %s", (_, earlier, from) => {
  expect(unsettledShift(earlier, { candidate: "c", outcome: "pass" })).toBe(from);
});

it.each([
  ["the newest", "2.", "3"],
  ["the one before a release that cannot be tested", "3? 2.", "2"],
  ["a release that could be tested once", "3? 3.", "3"],
  ["the newest again, where none can be tested", "1? 2? 3?", "3"],
])("the next release is %s", (_, text, version) => {
  expect(nextRelease(["1", "2", "3"], outcomes(text))).toBe(version);
});
