import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { emptyHome, folders, job, QUICK, repository, write } from "./fixture/cli.ts";

const folder = folders();
const home = emptyHome(folder());

function library(files = {}) {
  const repo = repository(folder());
  repo.commit("Start", { "include/lib.h": "#include <dep.h>\n", state: "a\n", ...files });
  return ["--repo", repo.folder, "--commits", "main"];
}

/** Runs one job, on a machine where `host` stands for a system folder and its `bin` comes first on the PATH. */
async function run(host, ...words) {
  const env = { CUBISECT_HOME: home, CUBISECT_MOUNTS: host, PATH: `${host}/bin:${process.env.PATH}` };
  const { trials } = await job(["run", ...words], env);
  return { outcome: trials[0].outcome, reason: trials[0].reason, ...trials[0].observation };
}

function program(host, name, script) {
  write(host, { [`bin/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(host, "bin", name), 0o755);
}

describe("a build", () => {
  const repro = folder({ "main.cpp": "#include <lib.h>\nint main() { return STATUS; }" });

  it("is reused until a header of the host comes or changes", async () => {
    const host = folder();
    const words = [repro, ...library(), `--flags=-I${host}`];
    expect(await run(host, ...words)).toMatchObject({
      stage: "build",
      reason: expect.stringMatching(/dep\.h/),
    });
    write(host, { "dep.h": "#define STATUS 0\n" });
    expect(await run(host, ...words)).toMatchObject({ outcome: "pass" });
    expect((await run(host, ...words)).seconds).toEqual({ run: expect.any(Number) });
    write(host, { "dep.h": "#define STATUS 3\n" });
    expect(await run(host, ...words)).toMatchObject({ outcome: "fail", reason: "exit code 3" });
  });

  it("is made again when a header changes that no flag leads to", async () => {
    const host = folder({ "dep.h": "#define STATUS 0\n" });
    const words = [repro, ...library({ "include/lib.h": `#include "${host}/dep.h"\n` })];
    expect(await run(host, ...words)).toMatchObject({ outcome: "pass" });
    write(host, { "dep.h": "#define STATUS 4\n" });
    expect(await run(host, ...words)).toMatchObject({ reason: "exit code 4" });
  });

  it("that missed a header is not held against a later job", async () => {
    const host = folder();
    const words = [repro, ...library({ "include/lib.h": `#include "${host}/later/dep.h"\n` })];
    expect(await run(host, ...words)).toMatchObject({ stage: "build", outcome: "fail" });
    write(host, { "later/dep.h": "#define STATUS 0\n" });
    expect(await run(host, ...words)).toMatchObject({ outcome: "pass" });
  });

  it("is made again when a static library changes", async () => {
    const host = folder();
    const archive = (status) => {
      write(host, { "status.cpp": `int status() { return ${status}; }` });
      execFileSync("sh", ["-c", "g++ -c status.cpp && ar rcs libstatus.a status.o"], { cwd: host });
    };
    const words = [
      folder({ "main.cpp": "int status();\nint main() { return status(); }" }),
      `--flags=-L${host} -lstatus`,
    ];
    archive(0);
    expect(await run(host, ...words)).toMatchObject({ outcome: "pass" });
    archive(5);
    expect(await run(host, ...words)).toMatchObject({ reason: "exit code 5" });
  });

  it("on an offline machine with another compiler is made again when its own header changes", async () => {
    const host = folder();
    const words = [repro, ...library(), `--flags=-I${host}`, "--offline"];
    await run(folder(), folder({ "main.cpp": "int main() {}" }));
    program(host, "gcc", 'exec /usr/bin/gcc "$@"');
    for (const code of [0, 7]) {
      write(host, { "dep.h": `#define STATUS ${code}\n` });
      expect(await run(host, ...words)).toMatchObject({ ending: { code } });
    }
  });

  it("is made again by a new compiler, which is recorded", async () => {
    const host = folder();
    const main = folder({ "main.cpp": "int main() { return STATUS; }" });
    for (const version of [0, 6]) {
      program(
        host,
        "g++",
        `[ "$1" = -dumpfullversion ] && exec echo ${version}.1\nexec /usr/bin/g++ -DSTATUS=${version} "$@"`,
      );
      expect(await run(host, main)).toMatchObject({
        ending: { code: version },
        environment: { versions: { "g++": `${version}.1` } },
      });
    }
  });
});

describe("a set-up", () => {
  const show = { "check.sh": "cat made" };

  it("is run again when a file of the reproducer changes", async () => {
    const words = [...library(), "--setup", "cp /cubisect/reproducer/input made"];
    for (const input of ["one", "two"]) {
      expect(await run(folder(), folder({ ...show, input }), ...words)).toMatchObject({ stdout: input });
    }
  });

  it("is reused until a program of the host is replaced", async () => {
    const host = folder();
    const words = [folder(show), ...library(), "--setup", "generate > made"];
    program(host, "generate", "printf one");
    expect(await run(host, ...words)).toMatchObject({
      stdout: "one",
      seconds: { setup: expect.any(Number) },
    });
    expect((await run(host, ...words)).seconds.setup).toBeUndefined();
    program(host, "generate", "printf two");
    expect(await run(host, ...words)).toMatchObject({ stdout: "two" });
  });

  it("expires, and so does what was built on it", async () => {
    const [host, repo] = [folder(), library({ "include/lib.h": '#include "made.h"\n' })];
    const main = folder({ "main.cpp": "#include <lib.h>\n#include <cstdio>\nint main() { puts(MADE); }" });
    const words = [main, ...repo, "--setup", `echo "#define MADE \\"$(date +%N)\\"" > include/made.h`];
    const { stdout } = await run(host, ...words);
    expect(await run(host, ...words)).toMatchObject({ stdout });
    for (const name of readdirSync(join(home, "cache")).filter((entry) => entry.startsWith("fetch-"))) {
      const record = join(home, "cache", name, "record.json");
      writeFileSync(record, readFileSync(record, "utf8").replace(/"time":\d+/, '"time":1'));
    }
    expect((await run(host, ...words)).stdout).not.toBe(stdout);
  });

  it.each([
    ["echo 'error: no rule for lib.o' >&2; exit 2", "fail", "error: no rule for lib.o"],
    ["exit 125", "untestable", "The set-up exited with 125, which means untestable."],
  ])("that ends with %j is %s", async (setup, outcome, reason) => {
    const result = await run(folder(), folder(show), ...library(), "--setup", setup);
    expect(result).toMatchObject({ stage: "setup", outcome, reason });
  });

  it("that fails is bisected like any failure", async () => {
    const repo = repository(folder());
    const commits = ["true", "true # faster", "exit 2", "exit 2 # still"].map((text) =>
      repo.commit("Go on", { "configure.sh": text }),
    );
    const range = ["--repo", repo.folder, "--commits", `${commits[0]}..main`, "--setup", "sh configure.sh"];
    const { verdict } = await job(["bisect", QUICK, folder({ "check.sh": "true" }), ...range]);
    expect(verdict).toMatchObject({ changes: [{ commit: commits[2] }], failure: { stage: "setup" } });
    expect(verdict.summary).toContain("fails to set up");
  });
});
