import type { Side } from "./context.ts";

export interface Shrunk<Item> {
  items: Item[];
  /** False where the trials ran out first. */
  minimal: boolean;
}

const MAX_PAIRED = 5;

/**
 * Delta debugging: the smallest subset found that still has the new behaviour, which the whole has and the
 * empty set has not. Whole groups are dropped first, and then single items. A subset is kept only if a trial
 * showed the new behaviour with it, so the result holds however the items depend on each other.
 */
export async function shrink<Item>(
  whole: Item[],
  groupOf: (item: Item) => unknown,
  test: (subset: Item[]) => Promise<Side>,
): Promise<Shrunk<Item>> {
  const positions = new Map(whole.map((item, at) => [item, at]));
  const known = new Map<string, Side>([["", "old"]]);
  let kept = whole;
  let isSpent = false;

  const drop = async (parts: Item[][]): Promise<Side> => {
    const dropped = new Set(parts.flat());
    const rest = kept.filter((item) => !dropped.has(item));
    const key = rest.map((item) => positions.get(item)).join();
    const side = known.get(key) ?? (isSpent ? undefined : await test(rest));
    isSpent ||= side === undefined;
    known.set(key, side);
    if (side === "new") kept = rest;
    return side;
  };

  /** Drops ever smaller runs of parts. Gives the single parts without which the rest breaks in another way. */
  const halve = async (partsNow: () => Item[][], largest: number): Promise<Item[][]> => {
    let needed: Item[][] = [];
    for (let size = largest; size >= 1 && !isSpent; size = size === 1 ? 0 : Math.ceil(size / 2)) {
      const parts = partsNow();
      needed = [];
      // Dropping starts at the end, because a use mostly comes after the definition that it needs.
      for (let end = parts.length; end > 0 && !isSpent; end -= size) {
        const run = parts.slice(Math.max(0, end - size), end);
        if ((await drop(run)) === "neither") needed.push(...run);
      }
    }
    return needed;
  };

  /** Parts that need each other, such as the two halves of a renaming, can only be dropped together. */
  const dropTogether = async (needed: Item[][]): Promise<void> => {
    const few = needed.length <= MAX_PAIRED ? needed : [];
    const pairs = few.flatMap((first, at) => few.slice(at + 1).map((second) => [first, second]));
    for (const parts of needed.length > 1 ? [needed, ...pairs] : [])
      if ((await drop(parts)) === "new") return;
  };

  const groups = () =>
    [...new Set(kept.map(groupOf))].map((group) => kept.filter((item) => groupOf(item) === group));
  const singles = () => kept.map((item) => [item]);
  await halve(groups, Math.ceil(groups().length / 2));
  for (
    let before = Number.POSITIVE_INFINITY, size = Math.ceil(kept.length / 2);
    kept.length < before && !isSpent;
    size = 1
  ) {
    before = kept.length;
    const needed = await halve(singles, size);
    if (kept.length === before) await dropTogether(needed);
  }
  return { items: kept, minimal: !isSpent || kept.length === 1 };
}
