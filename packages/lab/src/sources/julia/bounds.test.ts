import { expect, it } from "vitest";
import { cappedVersions, isCompatible, isInRange } from "./bounds.ts";

it.each([
  ["5.8.2", "5.6 - 5.8.2", true],
  ["5.8.3", "5.6 - 5.8.2", false],
  ["0.9.40", "0.9.2-0.9", true],
  ["0.9.1", "0.9.2-0.9", false],
  ["0.16.1+2", "0.16", true],
  ["2.0.0", "1", false],
  ["2.0.0", "1.4 - *", true],
])("in a registry, %s is within %s: %s", (version, range, expected) => {
  expect(isInRange(version, range)).toBe(expected);
});

it.each([
  ["1.18.0", "0.27, 1", true],
  ["0.28.0", "0.27, 1", false],
  ["1.3.0", "~1.2", false],
  ["1.2.4", "=1.2.3", false],
  ["3.0.0", "≥ 1.2", true],
  ["0.5.9", "0.2 - 0.5", true],
  ["1.11.0", "< 0.0.1, 1", true],
])("in a project, %s is within %s: %s", (version, entry, expected) => {
  expect(isCompatible(version, entry)).toBe(expected);
});

const VERSIONS = ["0.9.0", "1.0.0", "1.1.0", "1.2.0", "2.0.0"];

it.each([
  ["both releases were capped", "1", ["1 - 1.1", "1 - 1.1"], ["1.0.0", "1.1.0"]],
  ["only the older release was capped", "1", ["1.0", "1"], ["1.0.0"]],
  ["it comes after the last release", "1", ["1 - 1.1"], ["1.0.0", "1.1.0"]],
  ["a whole series was taken from both releases", "1, 2", ["1", "1"], ["1.0.0", "1.1.0", "1.2.0"]],
  ["it has no bounds of its own", undefined, ["0.9 - 1.0", "1.0"], ["0.9.0", "1.0.0"]],
  ["nothing was capped", "1", ["1", "1"], undefined],
  ["it took up a series that the newer release has", "1, 2", ["1", "1 - 2"], undefined],
  ["it took up a series after the last release", "1, 2", ["1"], undefined],
  ["it needs a version above the cap", "1.2", ["1 - 1.1", "1.2 - 1"], undefined],
])("caps a commit's dependency where %s", (_, entry, around, expected) => {
  const bounds = around.map((range) => [[range]]);
  expect(cappedVersions(entry, VERSIONS, bounds)).toEqual(expected);
});
