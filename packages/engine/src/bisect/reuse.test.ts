import { expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { exited, LETTERS } from "../testing/observations.ts";
import { requestFor, ScriptedLab } from "../testing/scripted-lab.ts";

/** A project whose reused trees give `stale`, or else the truth. */
async function bisect(history, stale, script = {}) {
  class Project extends ScriptedLab {
    observe(order) {
      const truth = super.observe(order);
      return order.reuse ? { ...(stale ?? truth), reusedTree: true } : truth;
    }
  }
  const options = {
    toolkit: undefined,
    repo: "repo",
    commits: "old..new",
    build: "make",
    drill: false,
    maxTrials: 250,
  };
  return investigate(requestFor(options), new Project({ history, parents: {}, ...script }));
}

const history = ".".repeat(20).padEnd(64, "F");

it.each([
  ["always pass", LETTERS["."]],
  ["always fail", LETTERS.F],
  ["fail to build", exited(1, { stage: "build", stderr: "mkdir: cannot create directory 'build'\n" })],
  ["fail to set up", exited(128, { stage: "setup", stderr: "fatal: 'deps' already exists\n" })],
  ["seem untestable", LETTERS["?"]],
])("soon turns to clean trees where reused ones %s", async (_, stale) => {
  const { verdict, trials } = await bisect(history, stale);
  expect(verdict.changes).toMatchObject([{ suspects: ["20"] }]);
  expect(verdict.notes.join()).toMatch(/an incremental build and a clean one gave different results/);
  expect(trials.filter(({ order }) => order.reuse).length).toBeLessThan(12);
});

it.each([1, 2])("finds a flaky failure that reused trees hide (seed %i)", async (seed) => {
  const { verdict } = await bisect(history, LETTERS["."], { rate: 0.5, seed });
  expect(verdict.changes).toMatchObject([{ suspects: ["20"] }]);
});

it("does not build all of a stretch of broken commits in clean trees", async () => {
  const broken = `${".".repeat(10)}${"o".repeat(150)}${".".repeat(20)}${"F".repeat(20)}`;
  const { verdict, trials } = await bisect(broken);
  expect(verdict.changes).toMatchObject([{ suspects: ["180"] }]);
  // Two trials run at once, so two may have missed before the first is explained.
  const inClean = trials.filter(({ order, outcome }) => !order.reuse && outcome === "other-failure");
  expect(inClean.length).toBeLessThanOrEqual(2);
});
