import { describe, expect, it } from "vitest";
import { investigate } from "../../investigate.ts";
import { printed } from "../../testing/observations.ts";
import { requestFor, ScriptedLab } from "../../testing/scripted-lab.ts";

/** `print` gives a run's output from its commit, a source of chance, and the number of its build. */
async function search(print, { seed = 1, size = 24, ...options } = {}) {
  const builds = new Map();
  let clock = 0;
  const observe = ({ selection: { commit }, fresh }, random) => {
    if (!builds.has(commit)) builds.set(commit, clock++);
    return printed(print(Number(commit), random, fresh ? clock++ : builds.get(commit)));
  };
  const lab = new ScriptedLab({ history: ".".repeat(size), parents: {}, observe, seed });
  return (await investigate(requestFor({ drill: false, outputChanges: true, ...options }), lab)).verdict;
}
const result = (at) => Number(at >= 15);
const digits = (random) => Math.floor(random() * 1e6);
const shuffled = (lines, random) =>
  lines
    .map((line) => [random(), line])
    .sort(([a], [b]) => a - b)
    .map(([, line]) => line);
const CULPRIT = { kind: "regression", changes: [{ suspects: ["15"] }] };

describe.each(["bisect", "sweep"])("a %s finds the change beside", (kind) => {
  it.each([
    ["a time", (at, random) => `sum ${result(at)} in ${random() * 99} ms\n`],
    ["a padded time", (at, random) => `sum ${result(at)} t=${String(digits(random) % 200).padStart(5)}\n`],
    ["an address", (at, random) => `buffer=0x${digits(random).toString(16)},sum=${result(at)}\n`],
    ["a bare pid", (at, random) => `${digits(random)}\n${result(at)}\n`],
    ["a random word", (at, random) => `dir ${"abcdefgh"[digits(random) % 8]}x\nsum ${result(at)}\n`],
    ["the time of the build", (at, _, build) => `built Dec  9 2025 10:00:${10 + build}\nsum ${result(at)}\n`],
    ["a stamp that changes every few builds", (at, _, build) => `stamp ${build >> 2}\nsum ${result(at)}\n`],
    [
      "lines in any order",
      (at, random) => shuffled(["a 1", "b 2", `c ${result(at)}`, "d 4"], random).join("\n"),
    ],
    [
      "a line that some runs print",
      (at, random) => `${random() < 0.3 ? "retrying\n" : ""}sum ${result(at)}\n`,
    ],
    ["the day of the commit", (at) => `as of 2025-03-${10 + (at >> 2)}\nsum ${result(at)}\n`],
    ["a version", (at) => `lib v1.0-${at}-gabc\nsum ${result(at)}\n`],
    ["a commit's subject", (at) => `head: Change ${"more ".repeat(at % 3)}${at}\nsum ${result(at)}\n`],
  ])("%s", async (_, print) => {
    for (let seed = 1; seed <= 3; seed++) {
      const verdict = await search(print, { kind, seed });
      expect(verdict).toMatchObject(CULPRIT);
      expect(verdict.notes.join()).toContain("was ignored");
    }
  });

  it("a time that differs in few runs", async () => {
    const print = (at, random) => `${result(at)} took ${Number(random() < 0.15)} ms\n`;
    for (let seed = 1; seed <= 30; seed++) expect(await search(print, { kind, seed })).toMatchObject(CULPRIT);
  });
});

it("finds the commit from which the result is unsteady", async () => {
  expect(await search((at, random) => `sum ${at < 15 ? 100 : digits(random)}\n`)).toMatchObject(CULPRIT);
});

it("does not take a result that changes often for a version", async () => {
  expect(await search((at) => `sum ${at < 15 ? 0 : at}\n`)).toMatchObject(CULPRIT);
});

it("gives up, and shows why, where only a version changes", async () => {
  const { kind, summary } = await search((at) => `lib r${at}\nsum 1\n`);
  expect([kind, summary]).toEqual(["inconclusive", expect.stringContaining("lib [r0]")]);
});

it("finds no change where only a time varies", async () => {
  expect((await search((_, random) => `sum 1 in ${random()} s\n`)).kind).toBe("never-fails");
});

it("ignores nothing in lines that were left out", async () => {
  const print = (at, random) => `sum 1\n[lines left out, with the digest ${digits(random)}${result(at)}]\n`;
  expect(await search(print)).toMatchObject({ kind: "inconclusive", changes: [] });
});
