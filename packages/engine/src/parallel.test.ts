import { expect, it } from "vitest";
import { usefulTrials } from "./parallel.ts";

it.each([
  ["a build that fills the machine runs alone", 7, 0.95, 1],
  ["a serial build on two cores runs twice", 2, 0.5, 2],
  ["a build that uses three of sixteen cores runs five times", 7, 3 / 16, 5],
  ["no more run than the lab can take", 7, 0.01, 7],
])("%s", (_, most, load, count) => {
  expect(usefulTrials(most, load)).toBe(count);
});
