// Whole jobs on a real GPU, with unmodified PyTorch programs. It needs git, nvcc and PyTorch, but no network.
// Usage: npx tsx bench/gpu-jobs.ts [BUNDLE.js]... [git | bisect | compile | assert | clone | bandwidth]...
// If BENCH_LOGS names a folder, each job is saved there, with the time at which each line of its progress came.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { Job } from "@cubisect/model";
import { max, range, rollup } from "d3-array";
import { forEachBundle, otherArguments } from "./bundles.ts";

const folder = mkdtempSync(join(tmpdir(), "cubisect-gpu-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

function saved(name: string, content: string): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** A repository in which every commit rewrites one file. */
function history(count: number, path: string, contentAt: (at: number) => string) {
  const repo = mkdtempSync(join(folder, "library-"));
  const git = (words: string, input?: string) =>
    execFileSync("git", words.split(" "), { cwd: repo, input, encoding: "utf8" });
  const data = (content: string) => `data ${content.length}\n${content}\n`;
  const commit = (at: number) =>
    `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1e9 + at} +0000\n${data(`Version ${at}`)}M 644 inline ${path}\n${data(contentAt(at))}`;
  git("init --quiet --initial-branch=main");
  git("fast-import --quiet", range(count).map(commit).join(""));
  git("reset --quiet --hard");
  const commits = git("rev-list --reverse main").trim().split("\n");
  return { repo, commits, axis: ["--repo", repo, "--commits", `${commits[0]}..main`, "--no-drill"] };
}

let jobs = 0;
async function cubisect(...words: string[]): Promise<Job & { seconds: number }> {
  const began = performance.now();
  const seconds = () => (performance.now() - began) / 1000;
  const name = `${process.pid}-${++jobs}`;
  const keep = (ending: string, content: string) =>
    process.env.BENCH_LOGS && appendFileSync(join(process.env.BENCH_LOGS, name + ending), content);
  const child = spawn(process.execPath, [process.env.CUBISECT_TEST_BUNDLE, ...words, "--json"]);
  createInterface(child.stderr).on("line", (line) => {
    if (/Warning/.test(line)) report(false, line);
    keep(".log", `${seconds().toFixed(2)} ${line}\n`);
  });
  const [json] = await Promise.all([text(child.stdout), once(child, "close")]);
  keep(".json", json);
  return { ...JSON.parse(json), seconds: seconds() };
}

function timed(command: string, cwd = folder) {
  const began = performance.now();
  const { stdout } = spawnSync("sh", ["-c", command], { cwd, encoding: "utf8", maxBuffer: 2 ** 28 });
  return { stdout: stdout.trim(), seconds: (performance.now() - began) / 1000 };
}

function report(met: boolean, line: string): void {
  console.log(`${met ? "met   " : "MISSED"} ${line}`);
  if (!met) process.exitCode = 1;
}

const culpritOf = ({ verdict }: Job) => verdict?.changes.flatMap(({ suspects }) => suspects).join();

function runsOf({ trials }: Job) {
  const each = rollup(
    trials,
    ({ length }) => length,
    ({ candidate }) => candidate,
  );
  return {
    most: max(each.values()),
    text: `${trials.length} runs of ${each.size} commits, at most ${max(each.values())} each`,
  };
}

const SHORT = { commits: 256, culprit: 171 };
const shortLibrary = history(
  SHORT.commits,
  "layers.py",
  (at) => `VERSION = ${at}
def normalize(x):
    return (x - x.mean()) / ${at < SHORT.culprit ? "x.std()" : "x.var()"}
`,
);
const shortScript = saved(
  "short.py",
  `import torch
from layers import normalize
x = 3 * torch.randn(1024, 1024, device="cuda")
assert abs(normalize(x @ x).std().item() - 1) < 0.01
`,
);
let gitSeconds: number | undefined;

const CASES = {
  git() {
    const { repo, commits } = shortLibrary;
    const check = `env PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=. python3 ${shortScript}`;
    // The first start reads PyTorch from the disk.
    timed(check, repo);
    const { stdout, seconds } = timed(
      `git checkout -q ${commits[0]} && ${check} && git checkout -q main && ! ${check} &&
      git bisect start main ${commits[0]} >&2 && git bisect run ${check} >&2 && git rev-parse refs/bisect/bad`,
      repo,
    );
    timed("git bisect reset", repo);
    gitSeconds = seconds;
    report(
      stdout === commits[SHORT.culprit],
      `git checks both ends and bisects ${SHORT.commits} commits in ${seconds.toFixed(1)} s`,
    );
  },

  async bisect() {
    const job = await cubisect("bisect", shortScript, ...shortLibrary.axis);
    report(
      culpritOf(job) === shortLibrary.commits[SHORT.culprit],
      `cubisect names the culprit in ${job.seconds.toFixed(1)} s, with ${runsOf(job).text}`,
    );
    if (gitSeconds)
      report(
        job.seconds <= 0.6 * gitSeconds,
        `That is ${(job.seconds / gitSeconds).toFixed(2)} of git's time (target: 0.6)`,
      );
  },

  async compile() {
    const script = saved(
      "compiled.py",
      `import torch
model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.GELU(), torch.nn.LayerNorm(256)).cuda()
torch.compile(model)(torch.randn(64, 256, device="cuda")).square().mean().backward()
`,
    );
    const [first, second] = [await cubisect("run", script), await cubisect("run", script)];
    report(
      second.verdict?.kind === "never-fails" && second.seconds < first.seconds,
      `A torch.compile script takes ${first.seconds.toFixed(1)} s at first, and then ${second.seconds.toFixed(1)} s`,
    );
  },

  async assert() {
    const script = saved(
      "train.py",
      `import torch
from torch import nn
model = nn.Sequential(nn.Embedding(1000, 1024), nn.Linear(1024, 4096), nn.GELU(), nn.Linear(4096, 1000)).cuda()
optimizer = torch.optim.AdamW(model.parameters())
for step in range(1500):
    tokens = torch.randint(0, 1000, (4096,), device="cuda") + (1000 if step == 1499 else 0)
    logits = model(tokens)
    loss = nn.functional.cross_entropy(logits, tokens)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(loss.item())
`,
    );
    const bare = timed(`python3 ${script}`).seconds;
    const { verdict, seconds } = await cubisect("run", script);
    const { kernel, file, line, launchedAt } = verdict?.diagnosis ?? {};
    report(
      Boolean(kernel && line) && launchedAt?.line === 7 && seconds <= 2 * bare + 5,
      `The assert of a ${bare.toFixed(1)} s training script is placed in ${seconds.toFixed(1)} s (target: ${(2 * bare + 5).toFixed(1)} s): ` +
        `${kernel?.slice(0, 60)} at ${file}:${line}, launched from line ${launchedAt?.line}`,
    );
  },

  async clone() {
    const { commits, axis } = history(
      16,
      "layers.py",
      (at) => `VERSION = ${at}
def block(x, weight):
    return (x${at < 10 ? "" : ".clone()"} @ weight).relu()
`,
    );
    const script = saved(
      "clone.py",
      `import torch
from layers import block
torch.manual_seed(0)
x, weight = torch.randn(16384, 1024, device="cuda"), torch.randn(1024, 1024, device="cuda")
for _ in range(50):
    block(x, weight)
torch.cuda.synchronize()
`,
    );
    const job = await cubisect("bisect", script, ...axis, "--metric", "gpu-time", "--max-trials", "60");
    const [moved] = job.verdict?.changes[0]?.kernels ?? [];
    report(
      culpritOf(job) === commits[10],
      `An added .clone(): ${job.verdict?.summary} It is in ${moved?.name}. ${runsOf(job).text}, ${job.seconds.toFixed(1)} s`,
    );
  },

  async bandwidth() {
    const { commits, axis } = history(
      64,
      "include/library.cuh",
      (at) => `constexpr int version = ${at};
constexpr size_t count = ${at < 41 ? 200 : 201} << 20;
__global__ void add(float* sum, const float* values) {
  size_t at = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (at < count) sum[at] += values[at];
}
`,
    );
    const program = saved(
      "add.cu",
      `#include <library.cuh>
int main() {
  float *sum, *values;
  for (float** array : {&sum, &values}) cudaMalloc(array, 1 << 30), cudaMemset(*array, 0, 1 << 30);
  for (int launch = 0; launch < 20; launch++) add<<<count / 256, 256>>>(sum, values);
  cudaDeviceSynchronize();
  return version < 0;
}
`,
    );
    const job = await cubisect(
      "bisect",
      program,
      ...axis,
      "--metric",
      "gpu-time",
      "--min-change",
      "0.004",
      "--max-trials",
      "100",
    );
    const runs = runsOf(job);
    report(
      culpritOf(job) === commits[41] && runs.most <= 3,
      `A memory-bound kernel moves 0.5% more bytes: ${job.verdict?.summary} ${runs.text} (target: 3), ${job.seconds.toFixed(1)} s`,
    );
  },
};

console.log(timed("nvidia-smi --query-gpu=name,driver_version --format=csv,noheader").stdout);
await forEachBundle(async () => {
  // The native runner is built once for each home, not for each job.
  process.env.CUBISECT_HOME ??= join(folder, "home");
  await cubisect("run", saved("empty.sh", "true\n"));
  for (const name of otherArguments.length > 0 ? otherArguments : Object.keys(CASES)) await CASES[name]();
});
