import { describe, expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { exited, LETTERS, observed, printed } from "../testing/observations.ts";
import { requestFor, ScriptedLab } from "../testing/scripted-lab.ts";

async function bisect(script, options = {}, more = {}) {
  const lab = new ScriptedLab(typeof script === "string" ? { history: script } : script);
  const { verdict, trials } = await investigate(requestFor({ drill: false, ...options }), lab, more);
  return { ...verdict, trials, lab };
}

const regression = (from, to, suspects = [to]) => ({
  kind: "regression",
  from: String(from),
  to: String(to),
  suspects: suspects.map(String),
});
const fix = (...where) => ({ ...regression(...where), kind: "fix" });
const long = (culprit, size, letter = "F") => ".".repeat(culprit).padEnd(size, letter);

it.each([
  ["a regression", "...FF", [regression(2, 3)]],
  ["two candidates", ".F", [regression(0, 1)]],
  ["a fix needs no flag", "BBB..", [fix(2, 3)]],
  ["an unrelated error is not evidence", "..ooo..FF", [regression(6, 7)]],
  ["nor is a crash or a hang", ".xx.hh..FF", [regression(7, 8)]],
  ["nor an unrelated error after the culprit", "..FooooooF", [regression(1, 2)]],
  ["untestable candidates widen the answer", "..??FF", [regression(1, 4, [2, 3, 4])]],
  ["so do other failures", "..xoFF", [regression(1, 4, [2, 3, 4])]],
  ["one candidate that speaks amid silence narrows it", ".????.????F", [regression(5, 10, [6, 7, 8, 9, 10])]],
  ["untestable ends move inward", "??..FF??", [regression(3, 4)]],
  ["a culprit just inside an untestable end", "......F???", [regression(5, 6)]],
  ["a bug that came and went", "..BB..", [regression(1, 2), fix(3, 4)]],
  ["a bug that was fixed and came back", "FF..FF", [fix(1, 2), regression(3, 4)]],
  ["an old end that fails only after the hunted stage", "xxxBBB", [regression(2, 3)]],
])("%s", async (_, history, changes) => {
  expect((await bisect(history)).changes).toMatchObject(changes);
});

describe("the verdict says", () => {
  it("why there are several suspects", async () => {
    const [{ suspectsReason }] = (await bisect("..?oFF")).changes;
    expect(suspectsReason).toMatch(
      /2 could not be tested \(the package does not install\); 3 failed in another way/,
    );
  });

  it("that the new end's failure was hunted", async () => {
    const { changes, notes, failure } = await bisect("oo..FF");
    expect(changes).toMatchObject([regression(3, 4)]);
    expect(failure.kind).toBe("memory-fault");
    expect(notes[0]).toMatch(/old end.*different way.*new end's failure was hunted/);
  });

  it("that another failure hides all that is older", async () => {
    expect(await bisect("oooFFF")).toMatchObject({
      kind: "inconclusive",
      changes: [],
      narrowed: { from: "0", to: "3" },
    });
  });

  it("that the program is the likely cause, after a look inside", async () => {
    const { kind, summary, lab } = await bisect("B".repeat(100));
    expect([kind, lab.builds.size]).toEqual(["always-fails", 16]);
    expect(summary).toContain("the program itself is the likely cause");
  });

  it.each([
    ["????FF", "nothing older gave evidence"],
    ["..????", "nothing newer gave evidence"],
  ])("that it covers only part of %s", async (history, gap) => {
    expect((await bisect(history)).summary).toContain(gap);
  });

  it("that a failure which is flaky everywhere has become a steady one", async () => {
    const runs = Array(40).fill(0);
    const observe = ({ selection: { toolkit } }) =>
      toolkit >= 30 || ++runs[toolkit] % 3 === 0 ? LETTERS.F : LETTERS["."];
    const { changes, summary, notes } = await bisect({ history: ".".repeat(40), observe });
    expect(changes).toMatchObject([regression(29, 30)]);
    expect(summary).toMatch(/more often from toolkit 30, in \d+ of \d+ runs against \d+ of \d+ runs before/);
    expect(notes[0]).toContain("already failed before this change");
  });

  it("what the culprit prints, where the new end prints something else again", async () => {
    const letters = { a: printed("1"), b: printed("2"), c: printed("3") };
    const { summary } = await bisect({ history: "aabbcc", letters }, { outputChanges: true });
    expect(summary).toContain('from toolkit 2: "2" in place of "1"');
  });

  it("which rate of failure is ruled out", async () => {
    const { kind, ruledOut, summary } = await bisect(".".repeat(40));
    expect(kind).toBe("never-fails");
    expect(ruledOut).toBeLessThanOrEqual(0.1);
    expect(summary).toContain("10%");
  });

  it("how little is ruled out where runs are slow", async () => {
    const { ruledOut, trials } = await bisect({ history: "....", seconds: { build: 1, run: 100 } });
    expect(ruledOut).toBeGreaterThan(0.5);
    expect(trials.length).toBeLessThan(12);
  });

  it("that nothing could be tested", async () => {
    expect(await bisect("????")).toMatchObject({
      kind: "inconclusive",
      summary: expect.stringContaining("does not install"),
    });
  });

  it("that the failure is not the reported one", async () => {
    expect((await bisect("..FF", { reportedError: "ERROR: out of memory" })).notes[0]).toMatch(
      /not the error/,
    );
    expect((await bisect("..FF", { reportedError: "illegal memory access" })).notes.join()).not.toMatch(
      /not the error/,
    );
  });
});

describe("a flaky failure", () => {
  it.each([1, 2, 3])("is placed, with the rate seen (seed %i)", async (seed) => {
    const [change] = (await bisect({ history: long(21, 64), rate: 0.3, seed })).changes;
    expect(change).toMatchObject(regression(20, 21));
    expect(change.confidence).toBeGreaterThanOrEqual(0.99);
    expect(change.rate.failures).toBeLessThan(change.rate.runs);
  });

  it.each([1, 2, 3])("that is everywhere is no regression (seed %i)", async (seed) => {
    expect((await bisect({ history: "F".repeat(64), rate: 0.4, seed })).kind).toBe("always-fails");
  });

  it("that never comes back blames no one", async () => {
    let runs = 0;
    const observe = ({ selection }) => (selection.toolkit === "7" && runs++ === 0 ? LETTERS.F : observed());
    expect(await bisect({ history: "........", observe })).toMatchObject({
      kind: "inconclusive",
      summary: expect.stringContaining("failed once"),
    });
  });

  it("is hunted rather than a build error between ends that passed by luck", async () => {
    const { changes } = await bisect({ history: "..oo..FF", rate: 0.15, seconds: { build: 1, run: 1 } });
    expect(changes).toMatchObject([regression(5, 6)]);
  });

  it("needs one set of runs for candidates that are the same program", async () => {
    const letters = { ".": observed({ environment: { id: "", versions: {}, program: "same" } }) };
    const runsWith = async (letters) => {
      let runs = 0;
      for (const seed of [1, 2, 3]) {
        const { changes, trials } = await bisect({ history: long(250, 256), letters, rate: 0.3, seed });
        expect(changes).toMatchObject([regression(249, 250)]);
        runs += trials.length;
      }
      return runs;
    };
    expect(await runsWith(letters)).toBeLessThan(await runsWith({}));
  });
});

describe("in a graph of commits", () => {
  // 0 ─ 1 ─ 2 ─────── 6 ─ 7
  //      └─ 3 ─ 4 ─ 5 ┘
  const parents = { 3: [1], 6: [2, 5] };

  it.each([
    ["the culprit is on a side branch", "....FFFF", [regression(3, 4)]],
    ["the culprit is on the main line, beside a clean branch", "..F...FF", [regression(1, 2)]],
    ["the merge itself is the culprit", "......FF", [regression(2, 6)]],
    ["the fix is on a side branch", "BBBB....", [fix(3, 4)]],
  ])("%s", async (_, history, changes) => {
    expect((await bisect({ history, parents })).changes).toMatchObject(changes);
  });

  // 0 ─ 1 ─ 2 (old)
  //  └─ 3 ─ 4 ─ 5 (new)
  const forked = { parents: { 3: [0] }, axis: { oldEnd: 2 } };

  it("the ends need not be ancestor and descendant", async () => {
    expect((await bisect({ ...forked, history: "....FF" })).changes).toMatchObject([regression(3, 4)]);
  });

  it("a fix that only the old end's branch got blames nothing on the new one", async () => {
    const { changes, notes } = await bisect({ ...forked, history: "BB.BBB" });
    expect(changes).toMatchObject([fix(1, 2)]);
    expect(notes.join()).toMatch(/different branches/);
  });
});

describe("an open range", () => {
  const axis = { oldEnd: undefined };

  it("is walked back in growing steps", async () => {
    const { changes, trials } = await bisect({ history: long(990, 1000, "B"), axis });
    expect(changes).toMatchObject([regression(989, 990)]);
    expect(Math.min(...trials.map(({ candidate }) => Number(candidate)))).toBeGreaterThan(950);
  });

  it("gets past a lucky pass", async () => {
    expect((await bisect({ history: long(20, 60), axis, rate: 0.4 })).changes).toMatchObject([
      regression(19, 20),
    ]);
  });

  it("gets past an unrelated failure", async () => {
    expect((await bisect({ history: "...BooBoB", axis })).changes).toMatchObject([regression(2, 3)]);
  });

  it("may hold no good candidate", async () => {
    expect((await bisect({ history: "B".repeat(30), axis })).kind).toBe("always-fails");
  });
});

describe("--output-changes", () => {
  const letters = {
    a: printed("1"),
    b: printed("2"),
    c: printed("3"),
    e: exited(3, { stdout: "1", stdoutDigest: "digest of 1" }),
  };
  const options = { outputChanges: true };

  it.each([
    ["aabb", undefined, regression(1, 2)],
    ["xxaabb", undefined, regression(3, 4)],
    ["aaxbb", undefined, regression(1, 3, [2, 3])],
    ["eebb", undefined, regression(1, 2)],
    ["aaaaabbb", { oldEnd: undefined }, regression(4, 5)],
  ])("finds the change in %s", async (history, axis, change) => {
    expect((await bisect({ history, letters, axis }, options)).changes).toMatchObject([change]);
  });

  it("tells of a later change", async () => {
    expect((await bisect({ history: "aabbcc", letters }, options)).notes.join()).toMatch(
      /something else again/,
    );
  });

  it.each([
    ["is random", (_, random) => printed(String(random()))],
    ["is one of two", (_, random) => printed(String(random() < 0.5))],
  ])("blames no one for output that %s", async (_, observe) => {
    for (let seed = 1; seed <= 10; seed++) {
      expect(await bisect({ history: "........", observe, seed }, options)).toMatchObject({
        kind: "inconclusive",
        changes: [],
      });
    }
  });

  it("blames no one for output that changes with the clock", async () => {
    for (let tick = 1; tick < 12; tick++) {
      let runs = 0;
      const observe = () => printed(String(runs++ < tick));
      expect((await bisect({ history: "........", observe }, options)).changes).toEqual([]);
    }
  });
});

describe("a job", () => {
  it("that runs out of trials gives the narrowed range", async () => {
    const { kind, narrowed, trials } = await bisect(long(600, 1000, "B"), { maxTrials: 6 });
    expect([kind, trials.length]).toEqual(["inconclusive", 6]);
    expect(Number(narrowed.from)).toBeLessThan(600);
    expect(Number(narrowed.to)).toBeGreaterThanOrEqual(600);
    expect(narrowed.candidates).toBeLessThan(200);
  });

  it("that runs out of time is inconclusive", async () => {
    const lab = new ScriptedLab({ history: "..FF" });
    lab.trial = (_, signal) => new Promise((_, reject) => signal.addEventListener("abort", reject));
    const { verdict } = await investigate(requestFor({ maxTime: 0.05 }), lab);
    expect(verdict).toMatchObject({ kind: "inconclusive", summary: expect.stringContaining("0.05 s") });
  });

  it("goes on from its earlier trials", async () => {
    const history = long(600, 1000, "B");
    const earlier = JSON.parse(JSON.stringify((await bisect(history, { maxTrials: 8 })).trials));
    const { changes, lab, trials } = await bisect(history, {}, { earlier });
    expect(changes).toMatchObject([regression(599, 600)]);
    expect(trials).toHaveLength(8 + lab.orders.length);
    expect(
      earlier.filter(({ order }) =>
        lab.orders.some(({ selection }) => selection.toolkit === order.selection.toolkit),
      ),
    ).toEqual([]);
    expect((await bisect(history, {}, { earlier: trials })).lab.orders).toEqual([]);
  });

  it("builds nothing when it is run again", async () => {
    const { lab } = await bisect(long(600, 1000, "B"));
    const built = lab.builds.size;
    await investigate(requestFor({ drill: false }), lab);
    expect(lab.builds.size).toBe(built);
  });

  it("cancels a build that can no longer matter", async () => {
    const lab = new ScriptedLab({ history: long(90, 100, "B") });
    const trial = lab.trial.bind(lab);
    let stuck = 0;
    lab.trial = (order, signal) => {
      const at = Number(order.selection.toolkit);
      if (at === 0 || at > 80 || stuck++ > 0) return trial(order, signal);
      return new Promise((_, reject) => signal.addEventListener("abort", reject));
    };
    const { verdict } = await investigate(requestFor({ drill: false }), lab);
    expect(verdict.changes).toMatchObject([regression(89, 90)]);
  });

  it("that is cancelled leaves nothing running", async () => {
    const lab = new ScriptedLab({ history: long(50, 100) });
    const cancel = new AbortController();
    const report = ({ type }) =>
      type === "trial" && lab.orders.length > 3 && cancel.abort(new Error("cancelled"));
    await expect(investigate(requestFor(), lab, { signal: cancel.signal, report })).rejects.toThrow(
      "cancelled",
    );
    expect(lab.running).toBe(0);
  });

  it("shows where the change probably is", async () => {
    const views = [];
    await bisect(long(600, 1000, "B"), {}, { report: ({ search }) => search && views.push(search) });
    const { points, total } = views.at(-1);
    expect([total, points.length < 130]).toEqual([1000, true]);
    expect(points.find(({ probability }) => probability > 0.99).candidate).toBe("600");
  });

  it("shows each of two changes as all but certain", async () => {
    const views = [];
    await bisect("..BB..", {}, { report: ({ search }) => search && views.push(search) });
    const likely = views.at(-1).points.filter(({ probability }) => probability > 0.99);
    expect(likely.map(({ candidate }) => candidate)).toEqual(["2", "4"]);
  });
});
