import { expect, it } from "vitest";
import { cli, folders, job, repository } from "./fixture/cli.ts";

const folder = folders();
const TOOLKIT = ["--toolkit", "12.9.86"];
const NO_GPU = { CUDA_VISIBLE_DEVICES: "" };

it.each([
  ["repro.cpp", "nvcc", "defined __NVCC__ && !defined __CUDACC__"],
  ["repro.cu", "g++", "!defined __NVCC__"],
])("builds %s as host code with %s", async (name, compiler, condition) => {
  const files = folder({ [name]: `#if ${condition}\nint main() {}\n#endif` });
  expect(await cli(["run", files, "--compiler", compiler, ...TOOLKIT])).toMatchObject({ status: 0 });
});

it("assembles PTX that is newer than the toolkit", async () => {
  const ptx = ".version 9.0\n.target sm_90a\n.address_size 64\n.visible .entry idle() { ret; }\n";
  const { status, trials, verdict } = await job(["run", folder({ "idle.ptx": ptx }), ...TOOLKIT]);
  expect([status, trials[0].observation.kernels]).toMatchObject([0, [{ name: "idle" }]]);
  expect(verdict.notes.join()).toContain(".version was lowered");
});

it("links the driver's stub for cuda.h, and runs without it", async () => {
  const program = `#include <cuda.h>
#include <unistd.h>
int main(int count, char**) { return count > 1 ? cuInit(0) : access("/cubisect/driver-stub", F_OK) == 0; }`;
  const run = (...more) => job(["run", folder({ "repro.cpp": program }), ...TOOLKIT, ...more], NO_GPU);
  expect((await run()).trials).toMatchObject([{ outcome: "pass" }]);
  expect((await run("--args=call")).trials).toMatchObject([
    { reason: expect.stringContaining("needs a GPU") },
  ]);
});

it("gives a project's build the whole toolkit, with a library that only a later commit uses", async () => {
  const repo = repository(folder());
  const start = repo.commit("Start", {
    "CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
project(ranges C)
find_package(CUDAToolkit 12.9 EXACT REQUIRED)
add_library(ranges SHARED ranges.c)
target_link_libraries(ranges PRIVATE CUDA::cuda_driver)
add_executable(main main.c)
target_link_libraries(main ranges)`,
    "ranges.c": "#include <cuda.h>\nint start(void) { return cuInit(0); }",
    "main.c": "int start(void);\nint main(void) { return start(); }",
  });
  repo.commit("Profile", { "profile.c": "#include <cuda_profiler_api.h>" });
  const setup = [
    "if ! [ -e profile.c ]; then cmake -B build && cmake --build build; fi",
    'ls "$CUDA_HOME"/include/cuda_profiler*.h "$CUDA_PATH"/lib64/stubs/libcuda.so',
    "nvcc -arch=native --dryrun -x cu -c main.c 2>&1 | grep -q sm_86",
    "for nvcc in /usr/local/cuda*/bin/nvcc; do ! [ -e $nvcc ] || $nvcc --version | grep -q V12.9.86 || exit 1; done",
  ].join(" && ");
  const options = ["--repo", repo.folder, "--commits", `${start}..main`, "--setup", setup, "--arch", "sm_86"];
  const { verdict, trials } = await job(["sweep", folder({ "check.sh": "true" }), ...options, ...TOOLKIT]);
  expect(verdict.kind, trials.map(({ observation }) => observation.stderr).join()).toBe("never-fails");
  expect(trials[0].order.selection.libraries).toEqual(["cuda-profiler-api"]);
});
