// What a trial costs beyond the program itself: the lab's environment, cache and folders, the sandbox, and on a GPU
// the probe and keeper. It measures the source that it is run from, not a bundle.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { type JobLab, openWorkshop, settingsFrom } from "@cubisect/lab";
import { type Files, parseRequest, succeeded } from "@cubisect/model";
import { median } from "d3-array";

const SMALL_PROGRAM = `
__global__ void store(int* at) { *at = 1; }
int main() {
  int* at;
  cudaMalloc(&at, 4);
  store<<<1, 1>>>(at);
  return cudaDeviceSynchronize();
}`;
const SCRIPT = "true\n";

const start = promisify(execFile);
const folder = mkdtempSync(join(tmpdir(), "cubisect-bench-"));
const workshop = await openWorkshop(settingsFrom({ ...process.env, CUBISECT_HOME: join(folder, "home") }));
const labs: JobLab[] = [];

/** Median milliseconds. The works take turns, so that a change in load hits all alike. */
async function medians(rounds: number, ...works: (() => Promise<unknown>)[]): Promise<number[]> {
  const times = works.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, work] of works.entries()) {
      const before = performance.now();
      await work();
      times[index].push(performance.now() - before);
    }
  }
  return times.map((each) => median(each));
}

/** Returns a function that makes one trial. A first trial is made here, so the timed ones find the build cached. */
async function prepareTrial(files: Files, kernels: number): Promise<() => Promise<void>> {
  const lab = workshop.lab(parseRequest({ kind: "run", files }));
  labs.push(lab);
  const { pins } = await lab.plan();
  const trial = async () => {
    const { observation } = await lab.trial({ selection: pins }, new AbortController().signal);
    const passed = succeeded(observation.ending) && (observation.kernels?.length ?? 0) === kernels;
    if (!passed) throw new Error(`The trial went wrong: ${JSON.stringify(observation)}`);
  };
  await trial();
  return trial;
}

function report(what: string, bare: number, trial: number): void {
  console.log(
    `${what}: bare ${bare.toFixed(1)} ms, trial through the lab ${trial.toFixed(1)} ms, ` +
      `difference ${(trial - bare).toFixed(1)} ms`,
  );
}

try {
  writeFileSync(join(folder, "empty.sh"), SCRIPT);
  const [bareScript, scriptTrial] = await medians(
    201,
    () => start("sh", ["empty.sh"], { cwd: folder }),
    await prepareTrial({ "empty.sh": SCRIPT }, 0),
  );
  report("a script that does nothing", bareScript, scriptTrial);

  const [gpu] = workshop.gpus();
  if (gpu) {
    writeFileSync(join(folder, "small.cu"), SMALL_PROGRAM);
    await start("nvcc", [`-arch=${gpu.arch}`, "small.cu", "-o", "small"], { cwd: folder });
    // These cannot take turns: once the keeper is up, the GPU is no longer idle.
    const [bareProgram] = await medians(11, () => start(join(folder, "small")));
    const [programTrial] = await medians(11, await prepareTrial({ "small.cu": SMALL_PROGRAM }, 1));
    report(`a small CUDA program, already built, on ${gpu.model}`, bareProgram, programTrial);
  }
} finally {
  for (const lab of labs) await lab.close();
  await workshop.close();
  rmSync(folder, { recursive: true });
}
