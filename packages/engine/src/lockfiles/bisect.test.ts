import { expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { LETTERS, observed } from "../testing/observations.ts";
import { requestFor, ScriptedLab } from "../testing/scripted-lab.ts";

const NAMES = Array.from({ length: 50 }, (_, at) => `pypi:p${at}`);
const BREAKS = LETTERS.o;
const failsIf = (condition) => LETTERS[condition ? "F" : "."];

/** Fifty packages go from 1 to 9. `result` is given the version of each, by its number. */
async function search(result, { needs = {}, options = {}, rate = 1 } = {}) {
  const lock = (version) => Object.fromEntries(NAMES.map((name) => [name, version]));
  const axis = {
    kind: "lockfiles",
    name: "environment",
    candidates: [
      { id: "old.txt", locked: lock("1") },
      { id: "new.txt", locked: lock("9") },
    ],
    moves: NAMES.map((name, at) => ({ name, needs: (needs[at] ?? []).map((other) => NAMES[other]) })),
  };
  const environments = new Set();
  const observe = ({ selection: { locked, packages } }, random) => {
    const given = NAMES.map((name) => Number({ ...locked, ...packages }[name]));
    // A package that is left free gets the version of one that it is tied to.
    const versions = given.map((version, at) => version || given[needs[at][0]]);
    environments.add(versions.join());
    const isUnmet = ([at, others]) => others.some((other) => versions[other] < versions[at]);
    const seen = Object.entries(needs).some(isUnmet) ? LETTERS["?"] : result(versions);
    return seen === LETTERS.F && random() >= rate ? observed() : seen;
  };
  const lab = Object.assign(new ScriptedLab({ axis, observe }), {
    releasesBetween: async () => [..."2345678"],
  });
  const { verdict } = await investigate(requestFor({ files: { "repro.sh": "true" }, ...options }), lab);
  const [change] = verdict.changes;
  const causes = change?.dependencies.filter(({ cause }) => cause).map(({ name }) => NAMES.indexOf(name));
  return { ...verdict, change, causes, environments: environments.size };
}

it("finds one culprit among 50 packages, and its release, in at most 16 environments", async () => {
  for (let culprit = 0; culprit < 50; culprit += 7) {
    const release = 2 + (culprit % 8);
    const { change, causes, environments } = await search((versions) =>
      failsIf(versions[culprit] >= release),
    );
    expect(causes).toEqual([culprit]);
    expect(change).toMatchObject({ kind: "regression", from: `${release - 1}`, to: `${release}` });
    expect(environments).toBeLessThanOrEqual(16);
  }
});

it.each([
  ["a fix", (v) => failsIf(v[20] < 5), {}, [20]],
  ["two that are needed together", (v) => failsIf(v[7] > 1 && v[40] >= 5), {}, [40, 7]],
  ["either of two", (v) => failsIf(v[7] >= 5 || v[40] > 1), {}, [7]],
  ["two that pin each other", (v) => failsIf(v[44] >= 5), { needs: { 3: [44], 44: [3] } }, [3, 44]],
  ["one that needs a newer dependency", (v) => failsIf(v[3] >= 5), { needs: { 3: [44] } }, [3]],
  ["a dependency that another needs", (v) => failsIf(v[44] >= 5), { needs: { 3: [44] } }, [44]],
  ["one among two that break apart", (v) => (v[2] !== v[47] ? BREAKS : failsIf(v[30] >= 5)), {}, [30]],
  ["one that breaks without another", (v) => (v[2] > v[47] ? BREAKS : failsIf(v[2] >= 5)), {}, [2]],
  ["one that fails now and then", (v) => failsIf(v[33] >= 5), { rate: 0.5 }, [33]],
])("blames %s", async (_, result, setting, expected) => {
  expect(await search(result, setting)).toMatchObject({ causes: expected, change: { from: "4", to: "5" } });
});

it("says in its summary which other package the change needs", async () => {
  const both = await search((v) => failsIf(v[7] > 1 && v[40] >= 5));
  expect(both.summary).toMatch(/^It works with p40 4, .*; the cause is both that and the move to p7 9\.$/);
});

it("names no one release of two packages that break apart", async () => {
  const { change, causes } = await search((v) => (v[2] !== v[47] ? BREAKS : failsIf(v[2] >= 5)));
  expect(causes.toSorted()).toEqual([2, 47]);
  expect(change).toMatchObject({ from: "1", to: "9", suspects: [..."23456789"] });
});

it("finds a step in a metric", async () => {
  const result = (v) => observed({ metrics: { registers: v[12] >= 5 ? 64 : 32 } });
  const options = { metric: "registers", files: { "repro.cu": "int main() {}" } };
  expect(await search(result, { options })).toMatchObject({ causes: [12], change: { to: "5", ratio: 2 } });
});

it("names no package if both environments pass, or if the budget ends", async () => {
  expect(await search(() => failsIf(false))).toMatchObject({ kind: "never-fails", environments: 2 });
  const cut = await search((v) => failsIf(v[9] > 1), { options: { maxTrials: 12 } });
  expect(cut).toMatchObject({ causes: [], change: { from: "old.txt", to: "new.txt" } });
  expect(cut.notes).toContain("No package was named, because the budget of 12 trials ran out.");
});
