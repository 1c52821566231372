// A project's own build and tests.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { cli, folders, job, QUICK, repository } from "./fixture/cli.ts";

const folder = folders();
const bisect = (repo, range, ...words) =>
  job(["bisect", "--repo", repo.folder, "--commits", range, QUICK, ...words]);
const refusal = (repo, range, ...words) =>
  cli(["bisect", "--repo", repo.folder, "--commits", range, ...words]);
const refused = (message) => ({ status: 2, stderr: expect.stringMatching(message) });

describe("--build and --run", () => {
  /** `program` is made of two files, and the Makefile knows of both only if `dependencies` says so. */
  function scripted(dependencies, culprit, length = 2) {
    const repo = repository(folder());
    const commits = Array.from({ length }, (_, at) =>
      repo.commit(`Change ${at}`, {
        Makefile: `program: ${dependencies}\n\tcat limit main > program\n`,
        limit: `limit=${at < culprit ? 1 : 0} # ${at}\n`,
        main: "[ $limit = 1 ]\n",
      }),
    );
    return { repo, commits, range: `${commits[0]}..main` };
  }
  const COMMANDS = ["--build", "make", "--run", "sh program"];

  it("steers in a reused tree, and confirms in clean ones", async () => {
    const { repo, commits, range } = scripted("main limit", 5, 8);
    const { verdict, trials } = await bisect(repo, range, ...COMMANDS);
    expect(verdict.changes).toMatchObject([
      { commit: commits[5], hunks: [{ file: "limit" }], revertCures: true },
    ]);
    const inClean = trials
      .filter(({ observation }) => !observation.reusedTree)
      .map(({ candidate }) => candidate);
    expect(inClean).toEqual(expect.arrayContaining([commits[4], commits[5]]));
    expect(inClean.length).toBeLessThan(trials.length);
    expect(readdirSync(repo.folder).sort()).toEqual([".git", "Makefile", "limit", "main"]);
  });

  it("is not misled by a Makefile that forgets a dependency", async () => {
    const { repo, commits, range } = scripted("main", 2, 8);
    const { verdict } = await bisect(repo, range, ...COMMANDS, "--no-drill");
    expect(verdict.changes).toMatchObject([{ suspects: [commits[2]] }]);
  });

  it("does not let one run see what the run before it left", async () => {
    const { repo, commits, range } = scripted("main limit", 1);
    const words = ["--build", "make", "--run", "mkdir out && sh program", "--no-drill"];
    const { verdict, trials } = await bisect(repo, range, ...words);
    expect(verdict.changes).toMatchObject([{ suspects: [commits[1]] }]);
    expect(trials.length).toBeGreaterThan(2);
    expect(trials.filter(({ outcome }) => outcome === "other-failure")).toEqual([]);
  });

  it("hunts a failed build, though the rule that fails leaves its target", async () => {
    const repo = repository(folder());
    const old = repo.commit("Start", { Makefile: "table: script\n\tsh script > table\n", script: "true" });
    const culprit = repo.commit("Break the script", { script: "false" });
    const { verdict } = await bisect(repo, `${old}..main`, "--build", "make", "--no-drill");
    expect(verdict).toMatchObject({ failure: { stage: "build" }, changes: [{ commit: culprit }] });
  });

  it("does not go on with what a killed build has left", async () => {
    const { repo, range } = scripted("main limit", 1);
    const build = "[ -f program ] || { touch program; kill -9 $$; }";
    expect(await refusal(repo, range, "--build", build)).toMatchObject(refused(/both ends.*it was killed/));
  });

  it("gives the first error of a build that fails at both ends", async () => {
    const { repo, range } = scripted("main limit absent", 1);
    expect(await refusal(repo, range, ...COMMANDS)).toMatchObject(
      refused(/fails at both ends.*No rule to make target 'absent'/),
    );
  });

  it("says that a script which is not committed cannot be started, and runs it as the reproducer", async () => {
    const { repo, commits, range } = scripted("main limit", 1);
    const words = ["--build", "make", "--run", "./check.sh", "--no-drill"];
    expect(await refusal(repo, range, ...words)).toMatchObject(refused(/cannot be started at either end/));
    const { verdict } = await bisect(
      repo,
      range,
      join(folder({ "check.sh": "sh program" }), "check.sh"),
      ...words,
    );
    expect(verdict.changes).toMatchObject([{ commit: commits[1] }]);
  });

  it.each([
    ["a new header that is read in place of another", "first/code.h"],
    ["a change in a header that -MMD does not list", "second/code.h"],
  ])("sees %s, though ccache has the object", async (_, header) => {
    const repo = repository(folder());
    const old = repo.commit("Start", { "second/code.h": "#define CODE 0\n" });
    const culprit = repo.commit("Change the code", { [header]: "#define CODE 1\n" });
    const main = join(folder({ "main.c": "#include <code.h>\nint main() { return CODE; }\n" }), "main.c");
    const build =
      "cc -Ifirst -isystem second -MMD -c main.c && cc main.o && ccache --print-stats | grep -q 'cache_miss.[1-9]'";
    const words = [main, "--build", build, "--run", "./a.out", "--no-drill"];
    const { verdict } = await bisect(repo, `${old}..main`, ...words);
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
    "tests/CMakeLists.txt": `${testOf("sort")}${testOf("sort_by_key")}add_custom_target(data ALL touch keys)\n`,
    "tests/sort_by_key.c":
      '#include <stdio.h>\nint sorted();\nint main() { return !fopen("keys", "r") || !sorted(); }\n',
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
      "-DSORTING_BUILD_TESTS=ON && cmake --build build --target data sort_by_key_test",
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

describe("--test, with a CMake project in a subfolder that enables testing further down", () => {
  const cmake = (tests) => ({
    "cpp/CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nadd_subdirectory(tests)\n",
    "cpp/tests/CMakeLists.txt": `enable_testing()\n${tests.join("\n")}\n`,
  });

  it("compares the test's own output, and not its number in CTest", async () => {
    const repo = repository(folder());
    const sum = (value) => `add_test("sum (1+1)" echo ${value})`;
    const old = repo.commit("Start", cmake([sum(2)]));
    repo.commit("Add a test", cmake(["add_test(first true)", sum(2)]));
    const culprit = repo.commit("Round up", cmake(["add_test(first true)", sum(3)]));
    const words = ["--test", "sum (1+1)", "--output-changes", "--no-drill"];
    const { verdict } = await bisect(repo, `${old}..main`, ...words);
    expect(verdict.changes).toMatchObject([{ commit: culprit }]);
  });

  it("hunts the failure of the test's fixture, and reruns it without a new build", async () => {
    const repo = repository(folder());
    const tests = (start) => [
      `add_test(start ${start})\nset_tests_properties(start PROPERTIES FIXTURES_SETUP server)`,
      "add_test(query true)\nset_tests_properties(query PROPERTIES FIXTURES_REQUIRED server)",
    ];
    const old = repo.commit("Start", cmake(tests("true")));
    const culprit = repo.commit("Break the server", cmake(tests("false")));
    const { verdict, trials } = await bisect(repo, `${old}..main`, "--test", "query", "--no-drill");
    expect(verdict.changes).toMatchObject([{ commit: culprit }]);
    expect(trials.length).toBeGreaterThan(2);
    expect(trials.filter(({ observation }) => observation.load)).toHaveLength(2);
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
