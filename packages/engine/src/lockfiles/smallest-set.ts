import type { Side } from "../drill/context.ts";
import { shrink } from "../drill/shrink.ts";
import { type Group, isMovedBy } from "./groups.ts";

/** The side that the old environment is on once these groups have moved. It throws when the budget is spent. */
export type Test = (groups: Group[]) => Promise<NonNullable<Side>>;

export interface SmallestSet {
  causes: Group[];
  /** The causes cannot be installed or run without these, which do not give the change by themselves. */
  along: Group[];
}

/** Which groups give the old environment the new behaviour. All of them together do. One cause takes one bisection. */
export async function smallestSet(order: Group[], test: Test): Promise<SmallestSet> {
  let { found, before } = await firstWithChange(order, test);
  while ((await test(found)) !== "new") {
    let [low, high] = [0, before.length];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if ((await test([...found, ...before.slice(0, middle)])) === "new") high = middle;
      else low = middle;
    }
    found = [...found, ...before.slice(low, high)];
    before = before.slice(0, low);
  }
  if (found.length > 1) found = (await shrink(found, (group) => group, test)).items;

  const without = (some: Group[]) => test(found.filter((group) => !some.includes(group)));
  const unclear: Group[] = [];
  for (const group of found) if ((await without([group])) !== "old") unclear.push(group);
  // Groups that break without each other, and did not say so, are judged as one.
  const causes =
    (await without(unclear)) === "old" ? found : found.filter((group) => !unclear.includes(group));
  const along = order.filter((group) => isMovedBy(found, group) && !causes.includes(group));
  return (await test(along)) === "new" ? smallestSet(along, test) : { causes, along };
}

/**
 * Bisects over ever more groups moved. A group after which nothing can be judged needs another that it does not
 * name, so it is put last. If it breaks there too, it moves together with the next.
 */
async function firstWithChange(order: Group[], test: Test): Promise<{ found: Group[]; before: Group[] }> {
  const before: Group[] = [];
  let open = order.map((group) => [group]);
  const postponed = new Set<Group[]>();
  /** How many of the open steps are known to leave an environment that cannot be judged. */
  let broken: number | undefined;
  for (let [first, second] = open; first && second; [first, second] = open) {
    if (broken === 1) {
      const step = first;
      const follows = (other: Group[]) => step.some((group) => isMovedBy(other, group));
      open = postponed.has(step)
        ? [[...step, ...second], ...open.slice(2)]
        : [...open.filter((other) => !follows(other)), ...open.filter(follows)];
      postponed.add(step);
      broken = undefined;
      continue;
    }
    const middle = Math.floor((broken ?? open.length) / 2);
    const side = await test([...before, ...open.slice(0, middle).flat()]);
    if (side === "old") before.push(...open.splice(0, middle).flat());
    if (side === "new") open = open.slice(0, middle);
    broken = side === "neither" ? middle : side === "old" && broken ? broken - middle : undefined;
  }
  return { found: open.flat(), before };
}
