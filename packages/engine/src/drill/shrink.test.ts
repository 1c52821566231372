import { range } from "d3-array";
import fc from "fast-check";
import { expect, it } from "vitest";
import { shrink } from "./shrink.ts";

const fileOf = (hunk) => Math.floor(hunk / 3);

/** A commit whose `causes` hunks together make the change. A use without its definition does not build. */
function commit(causes, needs = []) {
  const tried = [];
  const test = async (hunks) => {
    tried.push(hunks.join());
    if (needs.some(([use, definition]) => hunks.includes(use) && !hunks.includes(definition)))
      return "neither";
    return causes.every((hunk) => hunks.includes(hunk)) ? "new" : "old";
  };
  return { test, tried };
}

const usesOf = (definition) => range(30).map((use) => [use, definition]);

it.each([
  ["one hunk", [17], [], [17]],
  ["two in different files", [4, 25], [], [4, 25]],
  ["a use, with the definition that all hunks need", [20], usesOf(2), [2, 20]],
  ["a use, with a definition that comes after it", [3], usesOf(28), [3, 28]],
  [
    "one hunk, beside a renaming whose halves need each other",
    [10],
    [
      [1, 22],
      [22, 1],
    ],
    [10],
  ],
])("narrows 30 hunks to %s", async (_, causes, needs, items) => {
  const { test, tried } = commit(causes, needs);
  expect(await shrink(range(30), fileOf, test)).toEqual({ items, minimal: true });
  expect(tried.length).toBeLessThan(40);
  expect(new Set(tried).size).toBe(tried.length);
});

it("gives the smallest set so far when the trials run out", async () => {
  const { test, tried } = commit([4, 25]);
  const { items, minimal } = await shrink(range(30), fileOf, async (hunks) =>
    tried.length < 6 ? test(hunks) : undefined,
  );
  expect(minimal).toBe(false);
  expect(items).toEqual(expect.arrayContaining([4, 25]));
  expect(items.length).toBeLessThan(30);
});

it("gives a set that makes the change, and none of whose hunks can go", async () => {
  const hunk = fc.nat(19);
  const property = fc.asyncProperty(
    fc.uniqueArray(hunk, { minLength: 1, maxLength: 3 }),
    fc.array(fc.tuple(hunk, hunk), { maxLength: 12 }),
    async (causes, needs) => {
      const { test } = commit(causes, needs);
      const { items } = await shrink(range(20), fileOf, test);
      expect(await test(items)).toBe("new");
      for (const one of items) expect(await test(items.filter((other) => other !== one))).not.toBe("new");
    },
  );
  await fc.assert(property, { seed: 1 });
});
