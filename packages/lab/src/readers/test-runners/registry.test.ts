import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { readTests } from "./registry.ts";

/** What real runners printed for small suites: GoogleTest 1.12, Catch2 2.13 and 3.16, CTest 3.25, pytest 9, Python 3.11, Julia 1.10. */
const recorded = (name) => readFileSync(new URL(`recorded/${name}.txt`, import.meta.url), "utf8");
const namesOf = ({ failed }) => failed.map(({ name, how }) => (how ? `${name}: ${how}` : name));
const LONG =
  "sum of many, with a name so long that the console reporter has to wrap it onto a second line / ints";
const EMPTY = 'empty / !(bad("empty"))';
const counts = (ran, skipped = 0) => ({ counts: { ran, skipped } });

it.each([
  [
    "gtest-two",
    ["Sum.Large", "All/Scan.Sizes/1"],
    { passed: ["Sum.Empty", "All/Scan.Sizes/0"], skipped: ["Sum.OnGpu"], summaries: 1 },
  ],
  ["gtest-crash", ["Sum.Empty: did not finish"], { summaries: 0, listsAll: true }],
  ["gtest-fail-fast", ["Sum.Empty"], { passed: [], skipped: expect.arrayContaining(["Sum.Large"]) }],
  ["gtest-brief", ["Sum.Empty"], { listsAll: false, summaries: 1, ...counts(4, 1) }],
  ["catch2-two", ["sum of nothing", LONG, "known bug"], { summaries: 1, keepsGoing: true, ...counts(4) }],
  ["catch2-abort", ["sum of nothing"], { keepsGoing: false, ...counts(1) }],
  ["catch2-crash", ["sum of nothing: fatal error"], { summaries: 0 }],
  ["catch2-pass", [], { summaries: 1, ...counts(4) }],
  ["catch3-two", [LONG, "sum of nothing"], { skipped: ["on gpu"], keepsGoing: true, ...counts(4, 1) }],
  ["catch3-abort", [expect.stringMatching(/^(scan|sum of nothing)$/)], { keepsGoing: false }],
  ["catch3-crash", ["sum of nothing: fatal error"], { summaries: 0 }],
  ["catch3-pass", [], { summaries: 1, ...counts(4, 1) }],
  ["ctest-two", ["empty", "sum large: SEGFAULT"], { passed: ["scan"], skipped: ["on_gpu"], listsAll: true }],
  ["ctest-stop", ["empty"], { passed: [], listsAll: true }],
  [
    "pytest-two",
    [
      "test_sum.py::TestSum::test_large",
      "test_sum.py::test_scan[a - b]",
      "test_sum.py::test_device: RuntimeError",
    ],
    { summaries: 1, ...counts(6) },
  ],
  ["pytest-quiet", ["test_sum.py::test_empty"], { summaries: 1, ...counts(6) }],
  ["pytest-skip", ["test_sum.py::test_empty"], counts(5, 1)],
  ["pytest-stop", ["test_sum.py::test_empty"], { summaries: 0 }],
  ["pytest-no-summary", ["test_device: RuntimeError", "TestSum.test_large"], { summaries: 1 }],
  [
    "pytest-verbose",
    ["test_sum.py::test_empty"],
    {
      skipped: ["test_sum.py::test_on_gpu"],
      passed: expect.arrayContaining(["test_sum.py::test_scan[a - b]"]),
    },
  ],
  [
    "unittest-two",
    ["Sum.test_large: ValueError", "Sum.test_scan / (size=2)"],
    { keepsGoing: true, ...counts(4) },
  ],
  ["unittest-stop", ["Sum.test_empty"], { keepsGoing: false, ...counts(1) }],
  [
    "unittest-verbose",
    ["Sum.test_empty"],
    { passed: ["Sum.test_large", "Sum.test_scan"], skipped: ["Sum.test_on_gpu"] },
  ],
  ["julia-empty-large", [EMPTY, 'large: ints / if bad("large"): error'], { summaries: 1, ...counts(5) }],
  ["julia-empty-verbose-skip", [EMPTY], counts(4, 1)],
  ["julia-empty-fast", [EMPTY], { summaries: 0 }],
  ["julia-later", ['later / !(bad("later"))'], { summaries: 2, ...counts(6) }],
])("reads %s", (name, failed, facts) => {
  const reports = readTests(recorded(name));
  expect(reports.map(namesOf)).toEqual([failed]);
  expect(reports[0]).toMatchObject(facts);
  expect(readTests(recorded(name).replaceAll("\n", "\r\n"))).toEqual(reports);
});

it.each([
  ["ctest-nested", ["scan", "slow: Timeout", "gtest"]],
  ["ctest-verbose", ["gtest"]],
])("reads the runner within %s", (name, outer) => {
  expect(readTests(recorded(name)).map(namesOf)).toEqual([["All/Scan.Sizes/1"], outer]);
});

it("reads the same failures from CTest's results as from its closing list", () => {
  const whole = recorded("ctest-endings");
  const [{ failed }] = readTests(whole);
  expect(failed).toHaveLength(9);
  expect(readTests(whole.slice(0, whole.indexOf("\n\n")))).toMatchObject([{ failed, summaries: 0 }]);
});

it("counts the last result of a test that CTest repeated", () => {
  expect(readTests(recorded("ctest-repeat"))).toMatchObject([
    { failed: [{ name: "alpha" }], passed: ["once"] },
  ]);
});

it.each([
  [
    "1..3\nok 1 - sum\nnot ok 2 - scan (12 ms)\nok 3 - gpu # SKIP none",
    { failed: [{ name: "scan" }], passed: ["sum"], skipped: ["gpu"] },
  ],
  [
    "PASS: sum\nFAIL: scan of ints\nFAILED",
    { failed: [{ name: "scan of ints" }], passed: ["sum"], summaries: 0 },
  ],
  ["sum ... ok\nscan ... FAILED (0.3 s)", { failed: [{ name: "scan", how: undefined }], passed: ["sum"] }],
  [
    "[FAIL] scan: got 3, not 4\n1 of 2 tests failed",
    { failed: [{ name: "scan", how: "got not" }], summaries: 1, ...counts(2) },
  ],
])("reads %j", (output, report) => {
  expect(readTests(output)).toMatchObject([report]);
});

it.each([
  "sum is wrong\nTEST FAILED",
  "FAIL: got 3 expected 4",
  "FAILED: sum.o\nsum.c:1:1: error: oops\nninja: build stopped: subcommand failed.",
  recorded("catch2-compact"),
  recorded("pytest-crash"),
])("finds no test in output %#", (output) => {
  expect(readTests(output)).toBeUndefined();
});
