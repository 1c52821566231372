// Kernel-time jobs on a real GPU, through the CLI. It needs git, and nvcc on the PATH, but no network.
// Usage: npx tsx bench/gpu-timing.ts [BUNDLE.js]...
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Job, Trial } from "@cubisect/model";
import { max, mean, median, pairs, range, rollup } from "d3-array";
import { Z } from "../packages/search/src/steps/estimate.ts";
import { deviationFrom } from "../packages/search/src/steps/scale.ts";
import { simulate } from "../packages/search/src/steps/testing/simulate.ts";
import { forEachBundle } from "./bundles.ts";

const COMMITS = 64;
const CULPRIT = 41;
const FLAT = { jobs: 20, commits: 5 };

const REPRODUCER = `#include <library.cuh>

int main() {
  float* values;
  cudaMalloc(&values, 128 * 128 * sizeof(float));
  prepare<<<128, 128>>>(values);
  for (int launch = 0; launch < 5; launch++) iterate<<<128, 128>>>(values);
  cudaDeviceSynchronize();
  return checksum() == 0;
}
`;

/** Every commit changes the host code and the kernel before the timed one. One adds 1% to the timed loop. */
const library = (at: number) => `__global__ void prepare(float* values) {
  float value = threadIdx.x;
${range(1 + ((at * 7) % 23))
  .map((line) => `  value = sinf(value + ${at + line}.5f);`)
  .join("\n")}
  values[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void iterate(float* values) {
  float value = values[blockIdx.x * blockDim.x + threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < ${at < CULPRIT ? 100_000 : 101_000}; round++) value = fmaf(value, 0.999f, 0.5f);
  values[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

inline unsigned checksum() {
  volatile unsigned sum = 1;
  for (int i = 0; i < ${1000 * (at + 1)}; i++) sum = sum + 2 * i;
  return sum;
}
`;

const folder = mkdtempSync(join(tmpdir(), "cubisect-timing-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const repo = join(folder, "library");
const reproducer = join(folder, "iterate.cu");

function makeHistory(): string[] {
  mkdirSync(join(repo, "include"), { recursive: true });
  const author = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
  const git = (...args: string[]) =>
    execFileSync("git", [...author, ...args], { cwd: repo, encoding: "utf8" });
  git("init", "--quiet", "--initial-branch=main");
  return range(COMMITS).map((at) => {
    writeFileSync(join(repo, "include/library.cuh"), library(at));
    git("add", ".");
    git("commit", "--quiet", `--message=Version ${at}`);
    return git("rev-parse", "HEAD").trim();
  });
}

function job(bundle: string, kind: string, metric: string, from: number, to: number): Job {
  const axis = ["--repo", repo, "--commits", `${commits[from]}..${commits[to]}`, "--include", "include"];
  const options = ["--metric", metric, "--kernel", "iterate", "--max-trials", "150", "--no-drill", "--json"];
  const { stdout, stderr } = spawnSync(process.execPath, [bundle, kind, reproducer, ...axis, ...options], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

const percent = (share = 0) => `${(100 * share).toPrecision(3)}%`;
const valuesOf = (trials: Trial[], metric: string) => trials.flatMap(({ metrics }) => metrics[metric] ?? []);
const noiseOf = (values: number[]) => deviationFrom(pairs(values, (a, b) => Math.log(b / a)));

function report(met: boolean, text: string): void {
  console.log(`${met ? "met   " : "MISSED"} ${text} [${process.uptime().toFixed(0)} s]`);
  if (!met) process.exitCode = 1;
}

writeFileSync(reproducer, REPRODUCER);
const commits = makeHistory();

console.log(
  "This is a best case: the 1% slowdown is planted in a synthetic kernel of pure FMA, whose time is very steady, " +
    "and --kernel picks that kernel out from the others. The jobs run with --no-drill.",
);

await forEachBundle((bundle) => {
  // Each bundle starts with an empty cache.
  process.env.CUBISECT_HOME = mkdtempSync(join(folder, "home-"));
  const planted = job(bundle, "bisect", "kernel-time", 0, COMMITS - 1);
  const gpu = planted.trials.find(({ observation }) => observation.gpu)?.observation.gpu;
  console.log(gpu ? `${gpu.model}, driver ${gpu.driver}` : "No GPU was used.");
  console.log([planted.verdict?.summary ?? planted.error, ...(planted.verdict?.notes ?? [])].join("\n"));
  const runsOfEach = rollup(
    planted.trials,
    ({ length }) => length,
    ({ candidate }) => candidate,
  );
  const mostRuns = max(runsOfEach.values()) ?? 0;
  const named = planted.verdict?.changes.flatMap(({ suspects }) => suspects).join();
  report(named === commits[CULPRIT], `The planted 1% slowdown in ${COMMITS} commits is the one commit named`);
  report(
    mostRuns <= 3,
    `${planted.trials.length} runs of ${runsOfEach.size} commits, at most ${mostRuns} each (target: 3)`,
  );
  if (valuesOf(planted.trials, "kernel-time").length === 0) return;

  // Builds the rest on all cores at once. Only builds are cached: every run below is a new one.
  job(bundle, "sweep", "registers", 0, COMMITS - 1);
  const starts = range(COMMITS - FLAT.commits + 1).filter(
    (at) => at >= CULPRIT || at + FLAT.commits <= CULPRIT,
  );
  const flat = range(FLAT.jobs).map((index) => {
    const from = starts[Math.floor((index * starts.length) / FLAT.jobs)] ?? 0;
    return job(bundle, "bisect", "kernel-time", from, from + FLAT.commits - 1);
  });
  const falseAlarms = flat.filter(({ verdict }) => verdict?.kind !== "no-change");
  for (const { verdict, error } of falseAlarms) console.log(verdict?.summary ?? error);
  report(
    falseAlarms.length === 0,
    `${flat.length - falseAlarms.length} of ${flat.length} jobs over ${FLAT.commits} commits that leave the timed kernel alone say no-change, ` +
      `in ${mean(flat, ({ trials }) => trials.length)?.toFixed(1)} runs on average, ruling out ${percent(max(flat, ({ verdict }) => verdict?.ruledOut))}`,
  );

  // Every one of those runs was also timed on the wall, with no build beside it.
  const quiet = flat.flatMap(({ trials }) => trials);
  const [kernelTimes = [], wallTimes = []] = ["kernel-time", "wall-time"].map((metric) =>
    valuesOf(quiet, metric),
  );
  const noise = noiseOf(wallTimes);
  const wall = median(wallTimes) ?? 0;
  const share = (0.01 * (median(kernelTimes) ?? 0)) / wall;
  console.log(
    `Noise between runs: ${percent(noiseOf(kernelTimes))} of kernel time, ${percent(noise)} of wall time (${wall.toFixed(3)} s).`,
  );
  const runsEach = (step: number) => Math.ceil(2 * ((Z.real * noise) / step) ** 2).toLocaleString("en");
  console.log(
    `The slowdown is ${percent(share)} of wall time. Computed from that noise, telling just two commits apart ` +
      `by wall time would take ${runsEach(share)} runs of each.`,
  );
  const level = (at: number) => (at < CULPRIT ? 1 : 1.01);
  const searches = range(5).map(
    (seed) => simulate({ count: COMMITS, level, noise }, seed, { budget: 20_000 }).runs,
  );
  console.log(
    `Were it 1% of wall time, that would be ${runsEach(0.01)} runs of each, and the whole search, ` +
      `simulated with that noise, ${mean(searches)?.toFixed(0)} runs in place of ${planted.trials.length}.`,
  );
});
