import { expect, it } from "vitest";
import { cli, folders, job, repository } from "./fixture/cli.ts";

const folder = folders();

/** Writes Google Benchmark's JSON into the checkout, and prints a rate. */
const SUITE = `mkdir -p out
printf '{"benchmarks": [{"name": "sort", "real_time": %s, "cpu_time": 1, "time_unit": "us"}]}' "$(cat cost)" > out/results.json
echo "cubisect-metric copy=12.5 GB/s"
`;
const stale = { benchmarks: [{ name: "committed", real_time: 1, cpu_time: 1, time_unit: "s" }] };

function history() {
  const { folder: repo, commit } = repository(folder());
  commit("Start", { cost: "100", "baseline.json": JSON.stringify(stale) }, "old");
  commit("Tidy", { notes: "tidy" }, "same");
  const slow = commit("Slow down", { cost: "110" }, "slow");
  return { slow, words: [folder({ "bench.sh": SUITE }), "--repo", repo] };
}

it("prints a table of a suite, and fails a gate only on a regression", async () => {
  const { words } = history();
  const gate = (commits) => cli(["compare", ...words, "--commits", commits, "--fail-on-regression"]);
  const { status, stdout } = await gate("old,slow");
  expect(status).toBe(3);
  expect(stdout).toMatch(
    /of 2 benchmarks, 1 got worse \(sort, \+10\.0%\) and 1 did not change by 1% or more\./,
  );
  expect(stdout).toMatch(
    /sort +100 µs +110 µs +\+10\.0% +worse\n +copy +12\.5 GB\/s +12\.5 GB\/s +\+0\.0% +no change/,
  );
  expect((await gate("old..same")).status).toBe(0);
});

it("bisects one benchmark of that suite, with its unit", async () => {
  const { slow, words } = history();
  const { verdict } = await job([
    "bisect",
    ...words,
    "--commits",
    "old..slow",
    "--metric",
    "sort",
    "--no-drill",
  ]);
  expect(verdict.changes).toMatchObject([{ to: slow, unit: "s", levels: { from: 1e-4, to: 1.1e-4 } }]);
  expect(verdict.summary).toContain("from 100 µs to 110 µs");
});

it("compares two sets of flags", async () => {
  const repro = folder({ "bench.sh": 'echo "cubisect-metric size=$1"' });
  const { verdict } = await job(["compare", repro, "--flags=8", "--flags=4"]);
  expect(verdict).toMatchObject({ kind: "fix", comparisons: [{ metric: "size", kind: "fix", ratio: 0.5 }] });
});

it.each([
  [[], /Say what to compare/],
  [["--toolkit", "12.0,12.4,13.0"], /compare takes two candidates/],
  [["--toolkit", "..13.0"], /compare takes two candidates/],
  [["--toolkit", "12.0,13.0", "--package", "conda:cccl@2.1,2.2"], /--toolkit and conda:cccl vary/],
  [["--toolkit", "12.0,13.0", "--match", "slow"], /takes no --match/],
])("refuses %s", async (options, message) => {
  const { status, stderr } = await cli(["compare", folder({ "bench.sh": "true" }), ...options]);
  expect({ status, stderr }).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});
