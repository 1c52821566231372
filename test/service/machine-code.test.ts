import { openWorkshop, settingsFrom } from "@cubisect/lab";
import { parseRequest } from "@cubisect/model";
import { afterAll, expect, it } from "vitest";
import { folders, HOME, repository } from "../cli/fixture/cli.ts";
import { TestService } from "./fixture/index.ts";

const folder = folders();
const toolkit = "13.0.88";
const workshop = await openWorkshop(settingsFrom({ ...process.env, CUBISECT_HOME: HOME }));
afterAll(() => workshop.close());

it("ties a commit's step in registers to its instructions and its line, with no GPU", async () => {
  const repo = repository(folder());
  const header = (sum) => ({
    "include/sum.h": `__device__ inline float sum(const float* x) {\n  return ${sum};\n}\n`,
  });
  repo.commit("Start", header("x[0] + x[1]"), "old");
  repo.commit("Use doubles", header("x[0] * (0.1 + x[1]) + x[2] * (0.2 + x[3]) + x[4] * (0.3 + x[5])"));
  const service = await TestService.start({ CUBISECT_REPOS: repo.folder });
  try {
    const kernels = "__global__ void total(float* x) { x[9] = sum(x); }\n__global__ void idle() {}\n";
    const files = { "k.cu": `#include <sum.h>\n\n${kernels}` };
    const request = { files, toolkit, repo: repo.folder, commits: "old..main", metric: "registers" };
    const { verdict } = await service.job(await service.submit(request));
    expect(verdict.changes[0].machineCode, verdict.notes.join()).toMatchObject([
      {
        kernel: "total(float*)",
        arch: "sm_90",
        diff: expect.stringMatching(/^\+ +DFMA .* \/\/ sum\.h:2$/m),
        registers: verdict.changes[0].levels,
        sourceLines: expect.arrayContaining([expect.objectContaining({ file: "include/sum.h", line: 2 })]),
      },
    ]);
  } finally {
    await service.close();
  }
});

const SCALE = "template <int N> __global__ void scale(float* x) { *x *= N; }\n";
const USES = "int main() { scale<3><<<1, 1>>>(0); scale<5><<<1, 1>>>(0); }\n";
const NAME = "void scale<3>(float*)";

async function disassembled(options, selection, detail) {
  const lab = workshop.lab(parseRequest({ toolkit, arch: "sm_86", ...options }));
  const order = {
    selection: { ...(await lab.plan()).pins, ...selection },
    disassemble: { kernels: [NAME], detail },
  };
  const { machineCode, observation } = await lab
    .trial(order, new AbortController().signal)
    .finally(() => lab.close());
  expect(machineCode, observation.obstacle ?? observation.stderr).toBeDefined();
  return machineCode.filter(({ sass }) => sass);
}

it("reads the code that the GPU would run, out of a compressed program for several", async () => {
  const flags =
    "-Xfatbin=-compress-all -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90";
  const [kernel, ...others] = await disassembled({ files: { "k.cu": SCALE + USES } }, { flags }, "lines");
  expect([kernel.name, kernel.arch, others]).toEqual([NAME, "sm_80", []]);
  expect(kernel.sass).toContainEqual(
    expect.objectContaining({
      text: expect.stringMatching(/^FMUL .*, 3$/),
      source: { file: "k.cu", line: 1 },
    }),
  );
});

it("reads it out of what a project's own build left in its tree", async () => {
  const repo = repository(folder());
  repo.commit("Start", { "k.cu": SCALE + USES });
  // This mode compresses with LZ4, as toolkits did before 13.
  const build = "mkdir out && nvcc -arch=sm_86 -dc --compress-mode=speed k.cu -o out/k.o";
  const options = { kind: "run", repo: repo.folder, commits: "main", build, run: "true" };
  const [kernel] = await disassembled(options, {}, "lines");
  expect(kernel.sass.map(({ text }) => text).join("\n")).toMatch(/^FMUL .*, 3$/m);
});
