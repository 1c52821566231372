import { range } from "d3-array";
import { expect, it } from "vitest";
import { shiftOf } from "./ranks.ts";
import { randomFrom } from "./testing/simulate.ts";

const pairsOf = (count, draw) => range(count).map(() => [draw(), 1 + draw()]);

it("has no interval until the pairs could show a shift that is so unlikely", () => {
  const { uniform } = randomFrom(1);
  // One order in 35 puts four values all above, or all below, four others, and each test gets half of the chance.
  const shift = shiftOf(pairsOf(4, uniform));
  expect(shift.interval(0.057)).toEqual([Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY]);
  expect(shift.interval(0.058)[0]).toBeGreaterThan(0);
});

it.each([6, 20, 60])(
  "misses the true shift at most as often as it says, with %i pairs of wild noise",
  (count) => {
    const { uniform } = randomFrom(count);
    const misses = range(400).filter(() => {
      const [low, high] = shiftOf(pairsOf(count, () => Math.tan(Math.PI * uniform()))).interval(0.2);
      return low > 1 || high < 1;
    });
    expect(misses.length).toBeLessThan(0.2 * 400);
    expect(misses.length).toBeGreaterThan(0.05 * 400);
  },
);
