import { expect, it } from "vitest";
import { workersToAdd } from "./size.ts";

it.each([
  ["nothing waits", { waiting: 0 }, 0, 0],
  ["the first jobs arrive", { waiting: 3 }, 0, 3],
  ["more wait than the pool may have", { waiting: 30 }, 1, 3],
  ["enough are pending already", { waiting: 2 }, 2, 0],
  ["each worker has many slots", { waiting: 9, workers: 1, slots: 8 }, 1, 2],
  ["what waits needs other hardware", { waiting: 5, workers: 1, slots: 8, idleWorkers: 1 }, 1, 0],
])("when %s", (_, demand, allocations, added) => {
  expect(workersToAdd({ workers: 0, slots: 0, idleWorkers: 0, ...demand }, allocations, 4)).toBe(added);
});
