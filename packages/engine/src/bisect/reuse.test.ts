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

it("does not take trees that are stale now and then for a flaky test", async () => {
  let moves = 0;
  class Project extends ScriptedLab {
    observe(order) {
      if (!order.reuse) return super.observe(order);
      return { ...(++moves % 3 === 0 ? LETTERS.F : super.observe(order)), reusedTree: true };
    }
  }
  const options = { toolkit: undefined, repo: "repo", commits: "old..new", build: "make", drill: false };
  const { verdict } = await investigate(requestFor(options), new Project({ history, parents: {} }));
  expect(verdict.summary).toMatch(/^It works with commit 19, and fails from commit 20/);
});

it("does not build all of a stretch of broken commits in clean trees", async () => {
  const broken = `${".".repeat(10)}${"o".repeat(150)}${".".repeat(20)}${"F".repeat(20)}`;
  const { verdict, trials } = await bisect(broken);
  expect(verdict.changes).toMatchObject([{ suspects: ["180"] }]);
  // Two trials run at once, so two may have missed before the first is explained.
  const inClean = trials.filter(({ order, outcome }) => !order.reuse && outcome === "other-failure");
  expect(inClean.length).toBeLessThanOrEqual(2);
});

const testsOldEnd = (trials) => trials.some(({ candidate }) => candidate === "0");

it("saves the old end's build once a later commit has passed", async () => {
  const { verdict, trials } = await bisect(history, undefined, { parallel: 1 });
  expect(verdict.changes).toMatchObject([{ from: "19", suspects: ["20"] }]);
  expect(testsOldEnd(trials)).toBe(false);
});

it.each([
  ["its build is quick", history, { seconds: { build: 1, run: 1 } }, "regression"],
  ["it is the old side of the change", ".".padEnd(64, "F"), {}, "regression"],
  ["the failure is flaky", history, { rate: 0.5 }, "regression"],
  ["a commit fails in another way", `${".".repeat(10)}${"o".repeat(30)}..`.padEnd(64, "F"), {}, "regression"],
  ["every commit fails", "F".repeat(64), {}, "always-fails"],
  ["the new end passes", "F".repeat(20).padEnd(64, "."), {}, "fix"],
])("builds the old end where %s", async (_, letters, script, kind) => {
  const { verdict, trials } = await bisect(letters, undefined, { parallel: 1, ...script });
  expect(verdict.kind).toBe(kind);
  expect(testsOldEnd(trials)).toBe(true);
});

it("makes a large build alone, although small ones have left cores idle", async () => {
  let mostAtOnce = 0;
  class Project extends ScriptedLab {
    observe(order) {
      return { ...super.observe(order), load: ["0", "63"].includes(order.selection.commit) ? 0.3 : 1 };
    }
    async buildCosts() {
      return [...history].map((_, at) => (at === 0 || at === 63 ? 0 : 1));
    }
    trial(order, signal) {
      if (order.reuse) mostAtOnce = Math.max(mostAtOnce, this.running + 1);
      return super.trial(order, signal);
    }
  }
  const options = { toolkit: undefined, repo: "repo", commits: "old..new", build: "make", drill: false };
  const { verdict } = await investigate(requestFor(options), new Project({ history, parents: {} }));
  expect(verdict.changes).toMatchObject([{ suspects: ["20"] }]);
  expect(mostAtOnce).toBe(1);
});
