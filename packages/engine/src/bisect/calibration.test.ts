import fc from "fast-check";
import { expect, it } from "vitest";
import { lineWorld, randomWorld, simulate } from "../testing/worlds.ts";

it("is always right about a failure of the build, in any graph", async () => {
  const property = fc.asyncProperty(fc.nat(), fc.integer({ min: 4, max: 80 }), async (seed, size) => {
    const { isRight } = await simulate(randomWorld(seed, size, "B"));
    expect(isRight).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

it("is seldom wrong about a flaky failure", async () => {
  let wrong = 0;
  for (let seed = 1; seed <= 100; seed++) if (!(await simulate(randomWorld(seed, 24))).isRight) wrong++;
  expect(wrong).toBeLessThanOrEqual(3);
});

it.each([
  [1, 21, 16],
  [0.3, 145, 25],
])("at a rate of %d, searches 1,024 candidates in %i runs and %i builds", async (rate, runs, builds) => {
  const jobs = 25;
  const spent = { runs: 0, builds: 0 };
  for (let seed = 1; seed <= jobs; seed++) {
    const { lab } = await simulate(lineWorld(1024, rate, seed));
    spent.runs += lab.orders.length / jobs;
    spent.builds += lab.builds.size / jobs;
  }
  expect(spent.runs).toBeLessThan(runs);
  expect(spent.builds).toBeLessThan(builds);
});
