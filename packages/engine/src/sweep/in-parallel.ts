import type { Lab } from "@cubisect/model";

/** Keeps as many under way as the lab can use. That is asked again and again, since a fleet may grow. */
export async function inParallel<Item, Result>(
  lab: Pick<Lab, "parallel">,
  items: Iterable<Item>,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Promise<Result>[] = [];
  const underWay = new Set<Promise<unknown>>();
  for (const item of items) {
    while (underWay.size >= lab.parallel) await Promise.race(underWay);
    const result = work(item);
    // One that fails stays in the set, and so ends the next wait.
    result.then(
      () => underWay.delete(result),
      () => {},
    );
    underWay.add(result);
    results.push(result);
  }
  return Promise.all(results);
}
