import { describe, expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { exited, LETTERS, observed, threw } from "../testing/observations.ts";
import { requestFor, ScriptedLab } from "../testing/scripted-lab.ts";
import { failureOf, learn } from "./criterion.ts";

async function search(history, letters, options = {}) {
  const lab = new ScriptedLab({ history, letters });
  return (await investigate(requestFor({ drill: false, ...options }), lab)).verdict;
}
const suspectsOf = ({ changes }) => changes.map(({ suspects }) => suspects.join()).join(" ");

function suite(failed, facts = {}, more = []) {
  const report = {
    runner: "pytest",
    passed: [],
    skipped: [],
    listsAll: false,
    summaries: 1,
    keepsGoing: true,
  };
  const tests = [
    { ...report, failed: failed.map((one) => (one.name ? one : { name: one })), ...facts },
    ...more,
  ];
  return exited(Number(failed.length > 0), { tests });
}
const counts = (ran, skipped = 0) => ({ counts: { ran, skipped } });
const said = (stdout, code = 1, stderr = "") => exited(code, { stdout, stderr });

describe("named tests", () => {
  const letters = { ".": suite([]), a: suite(["alpha"]), b: suite(["beta"]), 2: suite(["alpha", "beta"]) };

  it.each([
    ["another test fails around the culprit", "..aaa22bb", "5", "beta"],
    ["another test fails at the old end too", "aaaaa2222", "5", "beta"],
    ["two tests break in turn", "..bbb2222", "2", "beta"],
    ["two tests break in the other order", "..aaa2222", "2", "alpha"],
    ["two tests are fixed in turn", "222bbb...", "6", "beta"],
  ])("%s", async (_, history, suspects, name) => {
    const verdict = await search(history, letters);
    expect([suspectsOf(verdict), verdict.failure.message]).toEqual([suspects, `test ${name} failed`]);
  });

  it("names the tests that the verdict is not about", async () => {
    expect((await search("..bbb222", letters)).notes.join()).toMatch(/about beta alone.*beside it: alpha/);
  });

  it("follows the test that a report quotes", async () => {
    expect(suspectsOf(await search("..aaa222", letters, { reportedError: "FAILED beta - oops" }))).toBe("5");
  });

  it.each([
    ["crashed first", suite(["alpha"], { summaries: 0 })],
    ["skipped it", suite(["alpha"], { skipped: ["beta"] })],
    ["skipped it, and exited with 0", suite([], { skipped: ["beta"] })],
    ["skipped a test without naming it", suite([], counts(1, 1))],
    ["ran fewer tests", suite(["alpha"], counts(1))],
    ["lists every test but that one", suite(["alpha"], { listsAll: true, passed: ["gamma"] })],
    ["saw it fail in another way", suite([{ name: "beta", how: "ImportError" }])],
    ["never started", exited(1)],
  ])("has no evidence where the runner %s", async (_, x) => {
    const ends = { ".": suite([], counts(2)), b: suite(["beta"], counts(2)) };
    expect(suspectsOf(await search("..xxbb", { ...ends, x }))).toBe("2,3,4");
  });

  it.each([
    [1, "2,3,4"],
    [3, "4"],
  ])("counts the tests of a runner that may stop early: %d of 3", async (ran, suspects) => {
    const stopped = (failed, ran) => suite(failed, { keepsGoing: false, ...counts(ran) });
    const letters = { ".": stopped([], 3), a: stopped(["other"], ran), b: stopped(["beta"], 2) };
    expect(suspectsOf(await search("..aabb", letters))).toBe(suspects);
  });

  it("has no evidence where a script ends before the second suite", async () => {
    const b = suite(["beta"], { summaries: 2 });
    expect(suspectsOf(await search("..aabb", { ...letters, b }))).toBe("2,3,4");
  });

  it.each([
    ["moved", { name: "old.py::test_scan" }],
    ["renamed", { name: "new.py::test_prefix", message: "assert 3 == 4" }],
  ])("does not blame the commit that %s the test", async (_, earlier) => {
    const b = suite([{ name: "new.py::test_scan", message: "assert 3 == 4" }]);
    expect(suspectsOf(await search("..aabb", { ".": suite([]), a: suite([earlier]), b }))).toBe("2,3,4");
  });

  it("tells faults of the GPU apart by their test", async () => {
    const faulted = (...failed) => ({ ...suite(failed), cudaError: LETTERS.F.cudaError });
    const letters = { ".": suite([]), a: faulted("alpha", "beta"), b: faulted("beta") };
    expect(suspectsOf(await search("..aabb", letters))).toBe("2,3,4");
  });

  it("finds a hang behind a test that always fails", async () => {
    const h = { ...suite(["alpha"], { summaries: 0 }), ending: LETTERS.h.ending };
    expect(suspectsOf(await search("aaaahh", { ...letters, h }))).toBe("4");
  });

  it("looks inside a test of CTest", async () => {
    const wrapped = (failed) => suite(failed, {}, suite(["unit"], { runner: "ctest" }).tests);
    const nested = {
      ".": suite([]),
      a: wrapped(["alpha"]),
      b: wrapped(["beta"]),
      2: wrapped(["alpha", "beta"]),
    };
    expect(suspectsOf(await search("..aaa22bb", nested))).toBe("5");
  });

  it("tells two tests with one message apart", async () => {
    const { errors } = threw("AssertionError: the sums differ", "assertion");
    const same = { ...letters, a: { ...letters.a, errors }, b: { ...letters.b, errors } };
    expect(suspectsOf(await search("..aaabb", same))).toBe("5");
  });
});

describe("any other output", () => {
  it.each([
    ["a harmless line", "Using device 0\n"],
    ["a harmless line that says error", "error checking is on\n"],
    ["a measured error", "max error 0.003\n"],
  ])("does not hide the exit code behind %s", async (_, line) => {
    const letters = { ".": said("", 0, line), a: said("", 2, line), b: said("", 3, line) };
    expect(suspectsOf(await search("..aabb", letters))).toBe("2,3,4");
  });

  it("keeps the exit code of a line that every failure prints", async () => {
    const letters = { a: said("cannot go on", 2), b: said("cannot go on", 3) };
    expect(suspectsOf(await search("..aabb", letters))).toBe("2,3,4");
  });

  it("allows for an exit code that counts wrong values", async () => {
    const letters = { a: said("2 values are wrong", 2), b: said("7 values are wrong", 7) };
    expect(suspectsOf(await search("..aabb", letters))).toBe("2");
  });

  it.each(["1 test failed", "FAILED", "make: *** [check] Error 1", "the nightly gate failed"])(
    "does not take %j for the failure",
    async (footer) => {
      const [a, b] = ["sum is wrong (12 ms)", "scan is wrong (3 ms)"];
      const letters = {
        a: said(`${a}\n${footer}`),
        b: said(`${b}\n${footer}`),
        2: said(`${a}\n${b}\n${footer}`),
      };
      expect(suspectsOf(await search("..aaabb", letters))).toBe("2,3,4,5");
      expect(suspectsOf(await search("..aaa222222bb", letters))).toBe("5");
    },
  );

  it.each([
    ["a test", "Validation: FAILED", suite(["Validation"], { runner: "homeMade", summaries: 0 })],
    ["an exception", "RuntimeError: 1 check failed", threw("RuntimeError: 1 check failed")],
  ])("sees through a footer that looks like %s", async (_, footer, facts) => {
    const [a, b] = ["sum", "scan"].map((name) => ({ ...facts, stdout: `${name} is wrong\n${footer}` }));
    expect(suspectsOf(await search("..aabb", { a, b }))).toBe("2,3,4");
  });

  it("tells two C++ exceptions of one type apart", async () => {
    const [a, b] = ["the pool is empty", "bad stride"].map((what) =>
      exited(134, {
        errors: ["'std::runtime_error'", what].map((message) => ({ kind: "exception", message })),
      }),
    );
    expect(suspectsOf(await search("..aabb", { a, b }))).toBe("2,3,4");
  });

  it("tells failures apart by lines that do not complain", async () => {
    const letters = { a: said("sum: got 3\nFAILED"), b: said("scan: got 4\nFAILED") };
    expect(suspectsOf(await search("..aabb", letters))).toBe("2,3,4");
  });

  it("does not blame the commit that added a detail to the message", async () => {
    const letters = { a: said("sum is wrong"), b: said("sum is wrong\nfirst mismatch at index 3") };
    expect(suspectsOf(await search("..aaaabb", letters))).toBe("2");
  });

  it("is not misled by a harmless line that comes later", async () => {
    expect(suspectsOf(await search("..aaabb", { a: said(""), b: said("", 1, "Using the new pool") }))).toBe(
      "2",
    );
  });

  it("ignores an exception that passing runs log too", async () => {
    const { errors, stderr } = threw("OSError: the cache is read-only");
    const [clean, a, b] = [0, 2, 3].map((code) => exited(code, { errors, stderr }));
    expect(suspectsOf(await search("..aabb", { ".": clean, a, b }))).toBe("2,3,4");
  });
});

describe("a flaky failure that begins beside a steady one", () => {
  const two = counts(2);
  it.each([
    ["a test, in the last commit", 39, suite(["alpha"], two), suite(["alpha", "beta"], two)],
    ["a test of a runner that gives no count", 15, suite(["alpha"]), suite(["alpha", "beta"])],
    ["a line", 15, said("sum is wrong"), said("sum is wrong\nscan gave a bad total")],
  ])("is found where it is %s", async (_, culprit, steady, both) => {
    for (const seed of [1, 2, 3, 4]) {
      const observe = ({ selection }, random) =>
        selection.toolkit >= culprit && random() < 0.3 ? both : steady;
      const lab = new ScriptedLab({ history: "F".repeat(40), observe, seed });
      const { verdict } = await investigate(requestFor({ drill: false }), lab);
      expect([verdict.kind, suspectsOf(verdict)]).toEqual(["regression", String(culprit)]);
      expect(verdict.notes.join()).not.toContain("The new end, ");
    }
  });

  it.each([0, 0.2])("is not made up where it shows at a rate of %d everywhere", async (rate) => {
    for (const seed of [1, 2, 3]) {
      const observe = (_, random) => suite(random() < rate ? ["alpha", "beta"] : ["alpha"], two);
      const lab = new ScriptedLab({ history: "F".repeat(40), observe, seed });
      expect((await investigate(requestFor({ drill: false }), lab)).verdict.kind).toBe("always-fails");
    }
  });
});

describe("a signature", () => {
  const signatureOf = (seen) => failureOf(learn(requestFor(), seen)).signature;

  it.each([
    ["an exit code", exited(1)],
    ["a harmless last line", said("", 1, "Using device 0")],
    ["a footer", said("2 of 9 tests failed")],
    ["a crash", LETTERS.x],
    ["a crash in a script", said("", 139, "a.sh: line 2:    14 Segmentation fault      ./sum")],
    ["a hang", LETTERS.h],
    ["a fault in no known kernel", LETTERS.F],
  ])("names no cause for %s", (_, seen) => {
    expect(signatureOf(seen).split(" ")).toHaveLength(2);
  });

  it.each([
    ["run test beta", suite(["beta"])],
    ["run message sum wrong", said("sum is wrong\n1 test failed")],
    ["run memory-fault scan", observed({ cudaError: { ...LETTERS.F.cudaError, kernel: "lib::scan(int*)" } })],
  ])("is %j", (signature, seen) => {
    expect(signatureOf(seen)).toBe(signature);
  });
});
