import type { Demand } from "@cubisect/model";

/** How many more workers a pool should start, given the allocations that it has, be they pending or running. */
export function workersToAdd(
  { waiting, workers, slots, idleWorkers }: Demand,
  allocations: number,
  max: number,
): number {
  // What an idle worker of this pool does not take, one more of the same would not take either.
  if (idleWorkers > 0) return 0;
  const starting = Math.max(0, allocations - workers);
  const slotsEach = workers > 0 ? slots / workers : 1;
  return Math.max(0, Math.min(max - allocations, Math.ceil(waiting / slotsEach) - starting));
}
