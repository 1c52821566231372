import { expect, it } from "vitest";
import { Forecast } from "./forecast.ts";

function forecast() {
  const told = [];
  const made = new Forecast({ drill: false }, ({ secondsLeft }) => told.push(secondsLeft));
  let number = 0;
  const tested = (candidate, seconds) =>
    made.record({ number: ++number, level: "axis", candidate, observation: { seconds } });
  return { made, told, tested };
}

it("says nothing before the first build, and then counts the halvings that are left", () => {
  const { made, told, tested } = forecast();
  const search = (chances = []) => made.expectSearch({ kind: "commit" }, 256, chances, 1);
  search();
  tested("a", { install: 500, build: 60, run: 0 });
  search();
  tested("a", { run: 0 });
  search();
  tested("b", { build: 20, run: 0 });
  search([
    { members: Array(4), probability: 1 },
    { members: [], probability: 1e-9 },
  ]);
  expect(told).toEqual([8 * 60, 2 * 40]);
});

it("counts a sweep's cells, and the install that each release needs", () => {
  const { made, told, tested } = forecast();
  made.expectSweep([{ kind: "toolkit", candidates: Array(7) }], 2);
  tested("12.0", { install: 25, build: 5 });
  expect(told).toEqual([3 * 30]);
});
