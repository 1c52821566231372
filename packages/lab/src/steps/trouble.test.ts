import { expect, it } from "vitest";
import { troubleOf } from "./trouble.ts";

const SETUP = { kind: "fetch", isSetup: true, command: ["bash", "-c", "curl -fs $URL && make"] };
const STEPS = {
  setup: SETUP,
  build: { kind: "build", command: ["g++"] },
  run: { kind: "run", command: ["test"] },
};

function judge(step, code, stderr, stdout = "") {
  const trouble = troubleOf(STEPS[step], { ending: { kind: "exited", code }, stderr, stdout });
  return trouble?.obstacle ? "untestable" : trouble ? "tried again" : "evidence";
}

it.each([
  ["setup", 22, "", "untestable"],
  [
    "setup",
    1,
    "fatal: unable to access 'https://example.org/': Could not resolve host: example.org",
    "untestable",
  ],
  ["setup", 2, "lib.c:3: error: expected ';'", "tried again"],
  ["setup", 1, "ModuleNotFoundError: No module named 'grid'", "tried again"],
  ["build", 1, "g++: fatal error: Killed signal terminated program cc1plus", "untestable"],
  ["build", 1, "a.cpp:1: error: 'lanes' was not declared", "evidence"],
  ["run", 137, "", "tried again"],
  ["run", 1, "FileNotFoundError: [Errno 2] No such file or directory: 'kernel.ptx'", "evidence"],
  ["run", 2, "curl: (6) Could not resolve host: example.org\nmake: *** [data] Error 6\n", "untestable"],
  ["run", 1, "Could not resolve host: example.org\nwrong checksum\n", "evidence"],
  ["run", 1, "warning: Could not resolve host: example.org\n", "evidence"],
])("a %s that exits with %i and says %j is %s", (step, code, stderr, judgement) => {
  expect(judge(step, code, stderr)).toBe(judgement);
});

it("holds a failed test against the candidate, though the network's absence was mentioned last", () => {
  expect(judge("run", 1, "Could not resolve host: example.org", "FAILED test_sum")).toBe("evidence");
});
