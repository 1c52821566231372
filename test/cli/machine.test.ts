import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { cubisect, Process } from "../service/fixture/process.ts";
import { folders, HOME, job, QUICK, repository } from "./fixture/cli.ts";

const folder = folders();
const passing = folder({ "check.sh": "true" });

function library(files = () => ({})) {
  const repo = repository(folder());
  const commits = [0, 1, 2, 3].map((at) => repo.commit("Go on", { number: `${at}`, ...files(at) }, `c${at}`));
  return { commits, at: (range) => ["--repo", repo.folder, "--commits", range] };
}

describe("a download in the set-up", () => {
  async function server(refusals) {
    let left = refusals;
    const listening = createServer((_, response) => response.writeHead(left-- > 0 ? 503 : 200).end()).listen(
      0,
      "127.0.0.1",
    );
    await once(listening, "listening");
    onTestFinished(() => listening.close());
    return `http://127.0.0.1:${listening.address().port}`;
  }
  const download = (url) => `python3 -c 'import urllib.request as u; u.urlopen("${url}")'`;

  it.each([
    ["twice", 2, ""],
    ["once, and says nothing of it", 1, " 2>/dev/null"],
  ])("is tried again when it is refused %s", async (_, refusals, quiet) => {
    const setup = download(await server(refusals)) + quiet;
    const { trials } = await job(["run", passing, ...library().at("main"), "--setup", setup]);
    expect(trials).toMatchObject([{ outcome: "pass" }]);
  });

  it("that is always refused is no evidence", async () => {
    const setup = download(await server(99));
    const { trials } = await job(["run", passing, ...library().at("main"), "--setup", setup]);
    expect(trials).toMatchObject([
      { outcome: "untestable", reason: expect.stringContaining("A download failed") },
    ]);
  });
});

it.each([
  ["a build", "main.cpp", "#include <lib.h>\nint main() {}"],
  ["a run that tidies up", "check.sh", "head -c $(cat size) /dev/zero > big || { rm big; exit 1; }"],
])("stops with no culprit when %s fills the disk", async (_, name, text) => {
  const size = (at) => (at < 2 ? 9 : 120_000_000);
  const { at } = library((at) => ({
    size: `${size(at)}`,
    "include/lib.h": `char table[${size(at)}] = {1};\n`,
  }));
  await job(["run", passing]);
  const disk = folder();
  const mount = `mount -t tmpfs -o size=100m disk ${disk} && ln -s ${HOME}/runner ${disk}/ && exec "$@"`;
  const launcher = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", mount, "sh"];
  const words = ["bisect", folder({ [name]: text }), ...at("c0..c3"), "--json"];
  const command = new Process([...launcher, ...cubisect(), ...words], {
    ...process.env,
    CUBISECT_HOME: disk,
  });
  expect(await command.status).toBe(1);
  expect(JSON.parse(command.stdout)).toMatchObject({
    state: "failed",
    error: expect.stringContaining("is full"),
    verdict: null,
  });
});

it("does not hold a compiler that is killed against the candidate", async () => {
  const host = folder({
    "bin/g++": '#!/bin/sh\necho "g++: fatal error: Killed signal terminated program cc1plus" >&2\nexit 1\n',
  });
  chmodSync(join(host, "bin/g++"), 0o755);
  await job(["run", passing]);
  const env = { CUBISECT_MOUNTS: host, PATH: `${host}/bin:${process.env.PATH}` };
  const { trials } = await job(["run", folder({ "main.cpp": "int main() {}" })], env);
  expect(trials).toMatchObject([
    { outcome: "untestable", reason: expect.stringContaining("The machine ran short") },
  ]);
});

it("records the compiler that ran, and says so if the user's shell has another", async () => {
  const own = folder({ "g++": "#!/bin/sh\necho 99.1.0\n" });
  chmodSync(join(own, "g++"), 0o755);
  await job(["run", passing]);
  const { trials, verdict } = await job(["run", folder({ "main.cpp": "int main() {}" })], {
    PATH: `${own}:${process.env.PATH}`,
  });
  const version = execFileSync("g++", ["-dumpfullversion"], { encoding: "utf8" }).trim();
  expect(trials[0].observation.environment.versions["g++"]).toBe(version);
  expect(verdict.notes.join()).toContain(`${own}/g++ is outside the sandbox`);
});

describe("with no GPU", () => {
  const run = async (files, ...words) => {
    const { trials } = await job(["run", folder(files), "--toolkit", "13.0.88", ...words], {
      CUDA_VISIBLE_DEVICES: "",
    });
    return trials[0].outcome;
  };
  const nvrtc = (arch, after = "") => ({
    "main.cpp": `#include <cuda_runtime.h>
#include <nvrtc.h>
int main() {
  nvrtcProgram program;
  nvrtcCreateProgram(&program, "__global__ void k(int* x) { *x = 1; }", "k.cu", 0, nullptr, nullptr);
  const char* options[] = {"--gpu-architecture=compute_${arch}"};
  int status = nvrtcCompileProgram(program, 1, options);
  ${after}
  return status;
}`,
  });

  it.each([
    ["NVRTC that compiles passes", nvrtc(90), "pass"],
    ["NVRTC that refuses fails", nvrtc(70), "fail"],
    ["a program that goes on to use the GPU is untestable", nvrtc(90, "cudaFree(nullptr);"), "untestable"],
    [
      "loading the driver's library passes",
      { "main.cpp": '#include <dlfcn.h>\nint main() { dlopen("libcuda.so.1", RTLD_NOW); }' },
      "pass",
    ],
    [
      "a test that skips itself for lack of a device is untestable",
      { "main.cu": "int main() { int count = 0; cudaGetDeviceCount(&count); return count; }" },
      "untestable",
    ],
    [
      "CMake's check of nvcc passes",
      {
        "check.sh":
          "printf 'cmake_minimum_required(VERSION 3.20)\\nproject(p CUDA)\\n' > CMakeLists.txt; cmake -B build -DCMAKE_CUDA_ARCHITECTURES=90",
      },
      "pass",
    ],
  ])("%s", async (_, files, outcome) => {
    expect(await run(files)).toBe(outcome);
  });
});

it("compares output as bytes", async () => {
  const { commits, at } = library((at) => ({ result: Buffer.from([0, 0, at < 2 ? 0x80 : 0xff, 0x3f]) }));
  const { verdict } = await job([
    "bisect",
    QUICK,
    folder({ "show.sh": "cat result" }),
    ...at("c0..c3"),
    "--output-changes",
  ]);
  expect(verdict.changes).toMatchObject([{ commit: commits[2] }]);
});

it.each([
  ["a header that a flag's macro asks for", "-DCONFIG='\"config.h\"'"],
  ["any header, if the flags ask for a list of them", "-MMD -DCONFIG='<config.h>'"],
])("does not skip the commit that brings %s", async (_, flags) => {
  const lib = "#if __has_include(CONFIG)\n#define STATUS 1\n#else\n#define STATUS 0\n#endif\n";
  const { commits, at } = library((at) => ({
    "include/lib.h": lib,
    ...(at === 2 && { "include/config.h": "" }),
  }));
  const main = folder({ "main.cpp": "#include <lib.h>\nint main() { return STATUS; }" });
  const { verdict } = await job(["bisect", QUICK, main, ...at("c0..c3"), `--flags=${flags}`, "--no-drill"]);
  expect(verdict.changes).toMatchObject([{ commit: commits[2] }]);
});
