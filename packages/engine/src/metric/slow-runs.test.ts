import { expect, it } from "vitest";
import { seededRandom } from "../testing/scripted-lab.ts";
import { randomGraph } from "../testing/worlds.ts";
import { measureJob } from "./testing/measured-lab.ts";

/** Every commit has spikes, and `shareAt` says how many of its runs are three times as slow. */
async function bisect(count, shareAt, seed, script = {}) {
  const random = seededRandom(seed);
  const value = (at) => (random() < shareAt(at) ? 3000 : 1000) + 30 * random() + (random() < 0.03 ? 500 : 0);
  const { verdict, trials } = await measureJob({ metric: "cycles" }, count, value, script);
  return { ...verdict, trials, suspects: verdict.changes.map(({ suspects }) => suspects.join()) };
}

it.each([1, 2, 3, 4, 5, 6, 7, 8])(
  "finds where slow runs start among spikes and merges: seed %i",
  async (seed) => {
    const parents = randomGraph(40, seededRandom(seed));
    const culprit = 4 * seed;
    const isSlow = (at) =>
      at === culprit || parents[at].some((parent) => parent >= culprit && isSlow(parent));
    const { suspects, trials } = await bisect(40, (at) => (isSlow(at) ? 0.35 : 0), seed, { parents });
    expect(suspects).toEqual([String(culprit)]);
    expect(trials.length).toBeLessThan(700);
  },
);

it.each([1, 23])("needs no more runs for slow runs that start next to an end, at %i", async (first) => {
  const { suspects, trials } = await bisect(24, (at) => (at < first ? 0 : 0.35), first);
  expect(suspects).toEqual([String(first)]);
  expect(trials.length).toBeLessThan(300);
});

it("does not blame a commit for a spike", async () => {
  const runs = new Map();
  const random = seededRandom(1);
  const value = (at) => {
    runs.set(at, (runs.get(at) ?? 0) + 1);
    const spike = at === 9 && runs.get(at) === 2 ? 500 : 0;
    return (at >= 10 && runs.get(at) % 3 === 0 ? 3000 : 1000) + spike + 30 * random();
  };
  const { verdict } = await measureJob({ metric: "cycles" }, 16, value);
  expect(verdict.changes).toMatchObject([{ suspects: ["10"] }]);
});

it("does not blame a commit whose first runs all happen to be slow", async () => {
  const runs = new Map();
  const random = seededRandom(1);
  const value = (at) => {
    runs.set(at, (runs.get(at) ?? 0) + 1);
    const isSlow =
      runs.get(at) % 3 === 0 || (at === 15 && runs.get(at) <= 6) || (at === 12 && runs.get(at) === 1);
    return (at >= 10 && isSlow ? 3000 : 1000) + 30 * random();
  };
  const { verdict } = await measureJob({ metric: "cycles" }, 16, value);
  expect(verdict.changes).toMatchObject([{ suspects: ["10"] }]);
});

it.each([
  ["end", (at) => (at < 13 ? 0.35 : 0), "fix"],
  ["grow from a tenth to a half", (at) => (at < 13 ? 0.1 : 0.5), "regression"],
  ["become the most", (at) => (at < 13 ? 0 : 0.7), "regression"],
])("finds where slow runs %s", async (_, shareAt, kind) => {
  expect(await bisect(24, shareAt, 1)).toMatchObject({ kind, suspects: ["13"] });
});

it("blames a merge whose branch has no slow runs", async () => {
  const parents = { 3: [1], 6: [2, 5] };
  expect((await bisect(8, (at) => (at < 6 ? 0 : 0.35), 1, { parents })).suspects).toEqual(["6"]);
});

it("does not blame a merge whose first runs all happen to be slow", async () => {
  const runs = new Map();
  const random = seededRandom(1);
  const value = (at) => {
    runs.set(at, (runs.get(at) ?? 0) + 1);
    const isSlow = runs.get(at) % 4 === 0 || (at >= 6 && runs.get(at) <= 6);
    return (at >= 5 && isSlow ? 3000 : 1000) + 30 * random();
  };
  const { verdict } = await measureJob({ metric: "cycles" }, 8, value, { parents: { 3: [1], 6: [2, 5] } });
  expect(verdict.changes).toMatchObject([{ suspects: ["5"] }]);
});

it("blames nothing where every commit has slow runs", async () => {
  expect(await bisect(24, () => 0.35, 1)).toMatchObject({ kind: "no-change", suspects: [] });
});
