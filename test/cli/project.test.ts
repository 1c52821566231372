// A project's own build and tests.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { cli, folders, job, repository } from "./fixture/cli.ts";

const folder = folders();
const bisect = (repo, range, ...words) =>
  job(["bisect", "--repo", repo.folder, "--commits", range, ...words]);
const refusal = (repo, range, ...words) =>
  cli(["bisect", "--repo", repo.folder, "--commits", range, ...words]);
const refused = (message) => ({ status: 2, stderr: expect.stringMatching(message) });

describe("--build and --run", () => {
  /** `program` is made of two files, and the Makefile knows of both only if `dependencies` says so. */
  function scripted(dependencies, culprit) {
    const repo = repository(folder());
    const commits = Array.from({ length: 12 }, (_, at) =>
      repo.commit(`Change ${at}`, {
        Makefile: `program: ${dependencies}\n\tcat limit main > program\n`,
        limit: `limit=${at < culprit ? 1 : 0}\n`,
        main: `[ $limit = 1 ] # ${Math.floor(at / 4)}\n`,
        "docs/manual.md": `${at}\n`,
      }),
    );
    return { repo, commits, range: `${commits[0]}..main` };
  }
  const COMMANDS = ["--build", "make", "--run", "sh program"];

  it("steers in a reused tree, and confirms in clean ones", async () => {
    const repo = repository(folder());
    const commits = Array.from({ length: 12 }, (_, at) =>
      repo.commit(`Change ${at}`, {
        Makefile: "program: main\n\tcp main program\n",
        main: `[ ${at} -lt 8 ]\n`,
      }),
    );
    const { verdict, trials } = await bisect(repo, `${commits[0]}..main`, ...COMMANDS);
    expect(verdict.changes).toMatchObject([
      { commit: commits[8], hunks: [{ file: "main" }], revertCures: true },
    ]);
    const inClean = trials
      .filter(({ observation }) => !observation.reusedTree)
      .map(({ candidate }) => candidate);
    expect(inClean).toEqual(expect.arrayContaining([commits[7], commits[8]]));
    expect(inClean.length).toBeLessThan(trials.length);
    expect(readdirSync(repo.folder).sort()).toEqual([".git", "Makefile", "main"]);
  });

  it.each([2, 9])(
    "is not misled by a Makefile that forgets a dependency, with the culprit at %i",
    async (at) => {
      const { repo, commits, range } = scripted("main", at);
      const { verdict } = await bisect(repo, range, ...COMMANDS, "--no-drill");
      expect(verdict.changes).toMatchObject([{ suspects: [commits[at]] }]);
    },
  );

  it("does not let one run see what the run before it left", async () => {
    const { repo, commits, range } = scripted("main limit", 5);
    const { verdict } = await bisect(repo, range, "--build", "make", "--run", "mkdir out && sh program");
    expect(verdict.changes).toMatchObject([{ suspects: [commits[5]] }]);
    expect(verdict.changes[0].rate?.failures).toBe(verdict.changes[0].rate?.runs);
  });

  it("hunts a failed build, with nothing to run", async () => {
    const { repo, commits, range } = scripted("main limit", 7);
    const { verdict } = await bisect(repo, range, "--build", "make && sh program");
    expect(verdict).toMatchObject({ failure: { stage: "build" }, changes: [{ commit: commits[7] }] });
  });

  it("gives the first error of a build that fails at both ends", async () => {
    const { repo, range } = scripted("main limit absent", 7);
    expect(await refusal(repo, range, ...COMMANDS)).toMatchObject(
      refused(/fails at both ends.*No rule to make target 'absent'/),
    );
  });

  it("says that a script which is not committed cannot be started, and runs it as the reproducer", async () => {
    const { repo, commits, range } = scripted("main limit", 3);
    const words = ["--build", "make", "--run", "./check.sh", "--no-drill"];
    expect(await refusal(repo, range, ...words)).toMatchObject(refused(/cannot be started at either end/));
    const { verdict } = await bisect(
      repo,
      range,
      join(folder({ "check.sh": "sh program" }), "check.sh"),
      ...words,
    );
    expect(verdict.changes).toMatchObject([{ commit: commits[3] }]);
  });

  it("sees a new header that is read in place of another, though ccache has the object", async () => {
    const repo = repository(folder());
    const old = repo.commit("Start", {
      "main.c": '#include "code.h"\nint main() { return CODE; }\n',
      "second/code.h": "#define CODE 0\n",
    });
    const culprit = repo.commit("Add a header", { "first/code.h": "#define CODE 1\n" });
    repo.commit("Write a manual", { "manual.md": "" });
    const build =
      "cc -Ifirst -Isecond -MD -c main.c && cc main.o && ccache --print-stats | grep -q 'cache_miss.[1-9]'";
    const { verdict } = await bisect(
      repo,
      `${old}..main`,
      "--build",
      build,
      "--run",
      "./a.out",
      "--no-drill",
    );
    expect(verdict.changes).toMatchObject([{ commit: culprit }]);
  });
});

describe("--test, with CTest", () => {
  const cmake = (...tests) => `cmake_minimum_required(VERSION 3.20)
project(sorting C)
option(SORTING_BUILD_TESTS "" OFF)
add_library(sorting sort.c)
add_executable(broken_example example.c)
if(SORTING_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
${tests.join("")}`;
  const testOf = (name) => `add_executable(${name}_test ${name}.c)
target_link_libraries(${name}_test sorting)
add_test(NAME ${name} COMMAND ${name}_test)\n`;
  const repo = repository(folder());
  const old = repo.commit("Start", {
    "CMakeLists.txt": cmake(),
    "sort.c": "int sorted() { return 1; }\n",
    "example.c": "#error never built\n",
    "tests/CMakeLists.txt": testOf("sort"),
    "tests/sort.c": "int main() { return 0; }\n",
  });
  const culprit = repo.commit("Sort faster", { "sort.c": "int sorted() { return 0; }\n" });
  repo.commit("Test the keys", {
    "tests/CMakeLists.txt": testOf("sort") + testOf("sort_by_key"),
    "tests/sort_by_key.c": "int sorted();\nint main() { return !sorted(); }\n",
  });

  it("builds only what a taken test needs, and says how", async () => {
    const { verdict } = await bisect(
      repo,
      `${old}..main`,
      "--test",
      "sort_by_key",
      "--take",
      "main:tests/",
      "--no-drill",
    );
    expect(verdict.changes).toMatchObject([{ commit: culprit }]);
    expect(verdict.notes.join("\n")).toContain(
      "-DSORTING_BUILD_TESTS=ON && cmake --build build --target sort_by_key_test",
    );
  });

  it("finds a commit without the test untestable, and suggests --take", async () => {
    const { verdict } = await bisect(repo, `${culprit}..main`, "--test", "sort_by_key");
    expect(verdict.kind).toBe("inconclusive");
    expect(verdict.notes.join("\n")).toMatch(/sort_by_key does not exist at this commit.*--take/);
  });

  it("refuses an unknown test, with the nearest names", async () => {
    expect(await refusal(repo, `${culprit}..main`, "--test", "srot_by_key")).toMatchObject(
      refused(/no test srot_by_key at either end. The nearest are sort_by_key, sort\./),
    );
  });
});

describe("--test, with pytest", () => {
  const repo = repository(folder());
  const old = repo.commit("Start", {
    "sorting/__init__.py": "STABLE = True\n",
    "tests/test_sort.py":
      "import sorting\ndef test_stable():\n    assert sorting.STABLE\ndef test_other():\n    assert False\n",
  });
  const culprit = repo.commit("Sort faster", { "sorting/__init__.py": "STABLE = False\n" });

  it("runs that test alone", async () => {
    const { verdict } = await bisect(
      repo,
      `${old}..main`,
      "--test",
      "tests/test_sort.py::test_stable",
      "--no-drill",
    );
    expect(verdict.changes).toMatchObject([{ commit: culprit }]);
  });

  it("refuses an unknown test, with the nearest ids", async () => {
    expect(await refusal(repo, `${old}..main`, "--test", "tests/test_sort.py::test_stabel")).toMatchObject(
      refused(/The nearest are tests\/test_sort.py::test_stable,/),
    );
  });
});

describe("--patch", () => {
  const repo = repository(folder());
  const commits = ["a", "a", "b", "b"].map((state, at) =>
    repo.commit(`Change ${at}`, { state: `${state}\n`, count: `${at}` }),
  );
  const range = `${commits[0]}..main`;
  const patch = (from) => {
    const text = `\uFEFFIt needs this:\n\n--- a/state\n+++ b/state\n@@ -1 +1 @@\n-${from}\n+patched`;
    return join(folder({ "fix.patch": text.replaceAll("\n", "\r\n") }), "fix.patch");
  };

  it("says where it applied, and that it stops at the very commit that was found", async () => {
    const { verdict, trials } = await bisect(
      repo,
      range,
      "--run",
      "grep -q patched state",
      "--patch",
      patch("a"),
      "--no-drill",
    );
    expect(verdict.notes[0]).toMatch(
      new RegExp(`fix.patch stops applying at ${commits[2].slice(0, 8)}, the very commit`),
    );
    for (const { outcome, observation } of trials)
      expect(observation.patches[0].applied).toBe(outcome === "pass");
  });

  it.each([
    [() => ["--patch", patch("c")], /fix.patch applies to none of the commits. It changes state/],
    [() => ["--patch", join(repo.folder, "count")], /count is not a patch/],
    [() => ["--take", "main:absent"], /main has no absent/],
    [() => ["--take", "main"], /must be a ref and a path/],
  ])("refuses bad input before any trial (%#)", async (words, message) => {
    expect(await refusal(repo, range, "--run", "true", ...words())).toMatchObject(refused(message));
  });
});

it("checks a revert on the newest commit where it applies", async () => {
  const repo = repository(folder());
  const lines = ["exit 0", "exit 1", "exit 1", "exit 1", "exit  1 # reworded", "exit  1 # reworded"];
  const commits = lines.map((line, at) =>
    repo.commit(`Change ${at}`, { check: `${line}\n`, count: `${at}` }),
  );
  const { verdict } = await bisect(repo, `${commits[0]}..main`, "--run", "sh check");
  expect(verdict.changes).toMatchObject([{ commit: commits[1], revertCures: true, revertedAt: commits[3] }]);
});
