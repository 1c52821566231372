import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cli, emptyHome, folders, HOME, job, QUICK } from "./fixture/cli.ts";

const folder = folders();
const PAIR = ["--toolkit", "12.9.86,13.0.88"];

it("takes the example to its toolkit and its component, in words", async () => {
  const { status, stdout } = await cli(["bisect", "examples/clock-rate.cu", ...PAIR, "--build-only"]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/12\.9\.86 → 13\.0\.88/);
  expect(stdout).toMatch(/toolkit +12\.9\.86 +✓ ✗ +13\.0\.88/);
  expect(stdout).toMatch(/Component +headers/);
  expect(stdout).toContain("cubisect sweep examples/clock-rate.cu --toolkit 12.9.86,13.0.88 --build-only");
});

it("writes a sweep of registers as CSV, with kernels named as in the source", async () => {
  const files = folder({
    "SCALE.CU": "\uFEFF__global__ void scale(float* x) {\r\n  x[threadIdx.x] *= 2;\r\n}\r\n",
  });
  const csv = join(folder(), "table.csv");
  const { trials } = await job(["sweep", files, ...PAIR, "--metric", "registers", "--csv", csv]);
  expect(trials[0].observation.kernels).toMatchObject([{ name: "scale(float*)", spillBytes: 0 }]);
  expect(readFileSync(csv, "utf8")).toMatch(
    /^toolkit,outcome,registers,.*\n12\.9\.86,pass,\d+,.*\n13\.0\.88,pass,\d+,/,
  );
});

it("finds a program that wants a GPU untestable where none matches", async () => {
  const files = folder({ "idle.cu": "__global__ void idle() {}\nint main() { idle<<<1, 1>>>(); }" });
  const { status, trials } = await job(["run", files, "--toolkit", "13.0.88"], { CUDA_VISIBLE_DEVICES: "" });
  expect([status, trials[0].outcome, trials[0].reason]).toEqual([
    125,
    "untestable",
    expect.stringMatching(/GPU/),
  ]);
});

it("bisects offline in a moved home that holds builds and no toolkits", async () => {
  const files = folder({
    "version.cu": '#include <cstdio>\nint main() { printf("%d", __CUDACC_VER_MAJOR__); }',
  });
  // Other tests change the shared home at any moment, so this one fills its own, and only borrows the toolkits.
  const home = emptyHome(folder());
  for (const one of [home, HOME]) mkdirSync(join(one, "cache"), { recursive: true });
  for (const name of readdirSync(join(HOME, "cache")).filter((entry) => entry.startsWith("conda-"))) {
    symlinkSync(join(HOME, "cache", name), join(home, "cache", name));
  }
  await job(["sweep", files, ...PAIR, "--build-only"], { CUBISECT_HOME: home });
  const moved = folder();
  const isLight = (path) => !/\/(conda|programs|work)$|\/cache\/(?!build-)[^/]+$/.test(path);
  cpSync(home, moved, { recursive: true, filter: isLight });
  // Neither a compiler nor an installer is on this PATH.
  const programs = folder();
  for (const name of ["bwrap", "du", "rm"]) cpSync(`/usr/bin/${name}`, join(programs, name));
  const env = { CUBISECT_HOME: moved, PATH: programs };

  const words = ["bisect", files, ...PAIR, "--output-changes", "--offline", QUICK];
  expect((await job(words, env)).verdict.changes).toMatchObject([{ from: "12.9.86", to: "13.0.88" }]);
  for (const name of readdirSync(join(moved, "cache")))
    rmSync(join(moved, "cache", name), { recursive: true });
  const { status, trials } = await job(words, env);
  expect([status, trials[0].reason]).toEqual([1, expect.stringContaining("sweep --build-only")]);
});

it("builds against the CCCL that is asked for, wherever that release keeps its headers", async () => {
  const files = folder({
    "version.cu": '#include <cstdio>\n#include <cuda/version>\nint main() { printf("%d", CCCL_VERSION); }',
  });
  const { trials } = await job([
    "sweep",
    files,
    "--toolkit",
    "12.9.86",
    "--package",
    "conda:cccl@2.7.0,3.2.0",
  ]);
  expect(new Set(trials.map(({ observation }) => observation.stdout))).toEqual(
    new Set(["2007000", "3002000"]),
  );
});

it("mixes headers with another toolkit's compiler, which CCCL would refuse", async () => {
  const files = folder({
    "version.cu":
      '#include <cuda/std/version>\nstatic_assert(CUDART_VERSION < 13000, "too new");\nint main() {}',
  });
  const { verdict } = await job(["bisect", files, ...PAIR, "--build-only"]);
  expect(verdict.changes).toMatchObject([{ component: "headers" }]);
});
