import { expect, it } from "vitest";
import { changePoint } from "./change-point.ts";

const steady = [100, 100.1, 99.9, 100, 100.1, 99.9];

it.each([
  ["one point", [100], 0, undefined],
  ["a second point that differs", [32, 40], 0, 0],
  ["spills where there were none", [0, 0, 0, 16], 0, 2],
  ["a flat series", steady, 0, undefined],
  ["a shift at the last point", [...steady, 102], 0, 5],
  ["a shift below --min-change", [...steady, 100.6, 100.6], 0, undefined],
  ["a spike that has passed", [...steady, 150, 100], 0, undefined],
  ["a shift that was dealt with", [...steady, 110, 110.1, 109.9], 6, undefined],
  ["a shift within the noise", [100, 103, 98, 102, 97, 101, 104], 0, undefined],
  ["a drift that has added up", Array.from({ length: 12 }, (_, at) => 100 + at / 5), 0, 3],
])("%s", (_, values, start, expected) => {
  expect(changePoint(values, start, 0.01)).toBe(expected);
});

const noisy = [100, 101, 99, 100.5, 99.5, 101, 100, 99];

it.each([
  ["a quiet benchmark's shift at once", [...steady, 110], 5],
  ["no shift in a noisy one's last point", [...noisy, 120], undefined],
  ["no shift in two spikes", [...noisy, 150, 120], undefined],
  ["a shift that two points show", [...noisy, 120, 121], 7],
])("in a large suite, finds %s", (_, values, expected) => {
  expect(changePoint(values, 0, 0.01, 200)).toBe(expected);
});
