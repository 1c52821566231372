// Seeded simulations of whole comparisons and of a watched suite. Usage: npx tsx bench/compare.ts [JOBS]
import { mean, range, sum } from "d3-array";
import { compareJob } from "../packages/engine/src/compare/testing/suite-lab.ts";
import { changePoint } from "../packages/search/src/steps/change-point.ts";
import { sampler } from "../packages/search/src/steps/testing/simulate.ts";

const JOBS = Number(process.argv[2] ?? 300);
const BENCHMARKS = 200;
const NOISE = { count: 2, level: () => 1, noise: 0.02, spikes: 0.03 };

/** The first `changed` benchmarks get 5% slower or faster, in turn. */
async function simulate(seed: number, changed: number) {
  const measure = sampler(NOISE, seed);
  const factorOf = (at: number) => (at >= changed ? 1 : at % 2 === 0 ? 1.05 : 0.95);
  const { verdict, trials } = await compareJob((side, run) => ({
    metrics: Object.fromEntries(
      range(BENCHMARKS).map((at) => [`b${at}`, measure(side, run) * factorOf(at) ** side]),
    ),
  }));
  const kinds = verdict.comparisons.map(({ kind }) => kind);
  return {
    found: kinds.slice(0, changed).filter((kind, at) => kind === (at % 2 === 0 ? "regression" : "fix"))
      .length,
    hasFalseAlarm: kinds.slice(changed).some((kind) => kind === "regression" || kind === "fix"),
    isInconclusive: verdict.kind === "inconclusive",
    runs: trials.length,
  };
}

console.log(`${BENCHMARKS} benchmarks with 2% noise, of whose values 3% are 10% to 100% slower.`);
for (const changed of [0, 10]) {
  const jobs = [];
  for (const seed of range(JOBS)) jobs.push(await simulate(seed + 1000 * changed, changed));
  const count = (fact: string) => sum(jobs, (job) => Number(job[fact]));
  console.log(
    `${changed} changed: ${count("hasFalseAlarm")} of ${JOBS} jobs had a false alarm (target: 1 in 100), ` +
      `${count("found")} of ${changed * JOBS} changes were found (target: 98%), ${count("isInconclusive")} jobs were ` +
      `inconclusive, and a job took ${mean(jobs, ({ runs }) => runs).toFixed(0)} runs.`,
  );
}

const POINTS = 300;
const measure = sampler(NOISE, 1);
const histories = range(BENCHMARKS).map(() => range(POINTS).map((run) => measure(0, run)));
let baseline = 0;
const reruns = range(1, POINTS).filter((point) => {
  const first = Math.max(0, point - 99);
  const isShifted = (values: number[]) =>
    changePoint(values.slice(first, point + 1), Math.max(0, baseline - first), 0.01, BENCHMARKS) !==
    undefined;
  const isRerun = histories.some(isShifted);
  if (isRerun) baseline = point;
  return isRerun;
});
console.log(`A watch of that suite, with no change: ${reruns.length} of ${POINTS} points had a rerun.`);
