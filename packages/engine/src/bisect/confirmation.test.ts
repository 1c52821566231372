import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { LETTERS, observed } from "../testing/observations.ts";
import { requestFor, ScriptedLab, seededRandom } from "../testing/scripted-lab.ts";
import { ScriptedRepository } from "../testing/scripted-repository.ts";
import { randomWorld } from "../testing/worlds.ts";

async function bisect(lab, options = {}) {
  const { verdict, trials } = await investigate(requestFor({ drill: false, ...options }), lab);
  const found = verdict.changes.map(({ kind, suspects }) => `${kind} ${suspects}`);
  return { ...verdict, found, trials };
}

/** 60 commits that need no build. `rateAt` gives the chance of a failure from the commit and the run's number. */
function failing(rateAt, seed = 1) {
  let run = 0;
  const observe = ({ selection }, random) =>
    LETTERS[random() < rateAt(Number(selection.commit), run++) ? "F" : "."];
  return new ScriptedLab({
    history: ".".repeat(60),
    parents: {},
    seconds: { build: 0, run: 0.01 },
    seed,
    observe,
  });
}

describe("a commit that touches nothing the build reads", () => {
  it.each([
    ["where no commit does", ".....FFFFF", "-zzzzzzzzz", ["regression 5"]],
    ["just before one that does", ".....FFFFF", "-azzzzazzz", ["regression 5"]],
    ["just after one that does", ".....FFFFF", "-zzzazzzaz", ["regression 5"]],
    ["for a fix", "FFFFF.....", "-zzazzzazz", ["fix 5"]],
    ["for a build error", ".....BBBBB", "-zzazzzazz", ["regression 5"]],
    ["between ends that both pass", "...FFF....", "-zzzzzzzzz", ["regression 3", "fix 6"]],
    ["between ends that both fail", "FFF...FFFF", "-zzzzzzzzz", ["fix 3", "regression 6"]],
    ["among commits that fail in another way", "..xx.FFFFF", "-zazzzzazz", ["regression 5"]],
  ])("is found %s", async (_, history, edits, expected) => {
    const { found, notes } = await bisect(new ScriptedRepository({ history }, edits));
    expect(found).toEqual(expected);
    expect(notes.join()).not.toContain("no file that the build reads");
  });

  it("is found where the failure is flaky", async () => {
    const lab = new ScriptedRepository({ history: ".....FFFFF", rate: 0.4 }, "-azzzzzazz");
    expect((await bisect(lab)).found).toEqual(["regression 5"]);
  });

  it("is found in any graph", async () => {
    const property = fc.asyncProperty(fc.nat(), fc.integer({ min: 4, max: 40 }), async (seed, size) => {
      const world = randomWorld(seed, size, "B");
      const random = seededRandom(seed);
      const edits = Array.from(world.history, () => (random() < 0.3 ? "a" : "z")).join("");
      const { kind, changes } = await bisect(new ScriptedRepository(world, edits));
      const expected = { suspects: expect.arrayContaining([String(world.culprit)]) };
      expect([kind, changes]).toMatchObject([world.kind, kind === "always-fails" ? [] : [expected]]);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

it("tells apart identical programs that read different data", async () => {
  const environment = { id: "", versions: {}, program: "same" };
  const letters = { ".": observed({ environment }), F: { ...LETTERS.F, environment } };
  expect((await bisect(new ScriptedLab({ history: ".......FFF", letters }))).found).toEqual(["regression 7"]);
});

it("sees the bad side fail both before and after the good side passes", async () => {
  const { trials } = await bisect(new ScriptedRepository({ history: ".....FFFFF" }, "-zzzzazzzz"));
  const sides = trials.filter(({ candidate }) => candidate === "4" || candidate === "5");
  expect(sides.map(({ outcome }) => outcome).join()).toMatch(/fail.*pass.*fail/);
});

it("names no culprit if the budget ends before the sides are confirmed", async () => {
  const lab = new ScriptedRepository({ history: "...BBBBBBB" }, "-zzzzazzzz");
  const verdict = await bisect(lab, { maxTrials: 2 });
  expect(verdict).toMatchObject({ kind: "inconclusive", changes: [], narrowed: { from: "0", to: "9" } });
});

describe("a failure that comes from the machine", () => {
  it.each([
    ["starts during the job", (_, run) => Number(run >= 7), /then failed with every candidate/],
    [
      "starts during a search for another",
      (at, run) => Number(at >= 20 || run >= 7),
      /then failed with every/,
    ],
    ["stops during the job", (_, run) => Number(run < 4), /failed early in the job/],
    ["lasts a few runs", (_, run) => Number(run >= 3 && run < 7), /failed early in the job/],
    ["happens once", (_, run) => Number(run === 4), /failed once/],
  ])("blames no one if it %s", async (_, rateAt, summary) => {
    const verdict = await bisect(failing(rateAt));
    expect(verdict).toMatchObject({
      kind: "inconclusive",
      changes: [],
      summary: expect.stringMatching(summary),
    });
  });

  it.each([1, 30])("does not hide the culprit %i if it hits the old end once", async (culprit) => {
    let oldRuns = 0;
    const { found } = await bisect(failing((at) => Number(at >= culprit || (at === 0 && oldRuns++ === 0))));
    expect(found).toEqual([`regression ${culprit}`]);
  });
});

it.each([1, 2, 3, 4])(
  "gives the start of a failure whose rate rises twice, or the rise (seed %i)",
  async (seed) => {
    const { found, notes } = await bisect(failing((at) => (at < 15 ? 0 : at < 45 ? 0.1 : 0.9), seed));
    expect(found).toEqual([notes.join().includes("already failed") ? "regression 45" : "regression 15"]);
  },
);

it.each([
  ["at another place", " elsewhere\n-one\n+other", false],
  ["at the same place", " first\n-one\n+other", true],
])(
  "after a culprit that only moves a line, knows whether to test a later edit %s",
  async (_, edit, isNear) => {
    const history = ".".repeat(10).padEnd(60, "F");
    const lab = Object.assign(new ScriptedLab({ history, parents: {} }), {
      hunks: async (_, __, to) => [
        { id: 0, file: "a", diff: `@@\n${to === "10" ? "-second\n first\n+second" : edit}` },
      ],
      alike: async () => [...history].map((_, at) => ([0, 10, 57].includes(at) ? at : at - 1)),
    });
    expect((await bisect(lab)).found).toEqual(["regression 10"]);
    expect(lab.orders.some(({ selection }) => selection.commit === "57")).toBe(isNear);
  },
);

describe("a bug that was reverted", () => {
  /** The file `a` is broken from commit 10 to 42, and `b` from the commit given. */
  function reverted(brokenAgain, untestable = []) {
    const files = (at) => ({
      a: at >= 10 && at < 43 ? "broken" : "sound",
      b: at >= brokenAgain ? "broken" : "sound",
    });
    const history = Array.from({ length: 60 }, (_, at) =>
      untestable.includes(at) ? "?" : Object.values(files(at)).includes("broken") ? "F" : ".",
    );
    const changed = (from, to) => ["a", "b"].filter((file) => files(from)[file] !== files(to)[file]);
    return Object.assign(new ScriptedLab({ history: history.join(""), parents: {} }), {
      hunks: async (_, from, to) =>
        changed(from, to).map((file, id) => ({
          id,
          file,
          diff: `@@\n-${files(from)[file]}\n+${files(to)[file]}`,
        })),
      alike: async (_axis, _pins, footprint) =>
        history.map((_, at) => (at === 0 || changed(at - 1, at).includes(footprint.files[0]) ? at : at - 1)),
    });
  }

  it("and came back elsewhere has all three changes reported", async () => {
    expect((await bisect(reverted(45))).found).toEqual(["regression 10", "fix 43", "regression 45"]);
  });

  it("in a commit that cannot be tested is still followed to the last change", async () => {
    expect((await bisect(reverted(50, [43, 44]))).found.at(-1)).toBe("regression 50");
  });

  it("is not blamed for the new end if nothing between the revert and its return can be tested", async () => {
    expect(await bisect(reverted(45, [43, 44]))).toMatchObject({ kind: "inconclusive", found: [] });
  });

  it("after another had come is reported with a warning", async () => {
    const { found, notes } = await bisect(reverted(40));
    expect(found).toEqual(["regression 10"]);
    expect(notes[0]).toContain("changed back in 43");
  });
});
