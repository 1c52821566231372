import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cli, folders, job, write } from "./fixture/cli.ts";

const folder = folders();
const notebook = (...cells) =>
  JSON.stringify({ cells: cells.map((source) => ({ cell_type: "code", source })) });
const test = (body) => `import pytest\ndef test_total():\n    ${body}\n`;
const testCase = (body) =>
  `import unittest\nclass Total(unittest.TestCase):\n    def test_it(self):\n        ${body}\n`;
const GUARD = 'if __name__ == "__main__":\n    ';

it.each([
  ["a pytest file", "fail", { "bug.py": test("assert 2 == 3") }],
  ["two pytest files", "pass", { "test_a.py": test("pass"), "test_b.py": test("pytest.skip()") }],
  ["skipped pytest tests", "untestable", { "bug.py": test("pytest.skip()") }],
  ["a dropped result of pytest", "fail", { "bug.py": `${test("assert 0")}${GUARD}pytest.main([__file__])` }],
  ["a unittest file", "fail", { "bug.py": testCase("self.fail()") }],
  ["a unittest file with a main", "pass", { "bug.py": `${testCase("pass")}${GUARD}unittest.main()` }],
  [
    "skipped unittest tests",
    "untestable",
    { "bug.py": `${testCase("self.skipTest('')")}${GUARD}unittest.main()` },
  ],
  ["a notebook", "fail", { "a.ipynb": notebook("n = 2", "%time assert n == 3") }],
  ["a notebook's shell line", "fail", { "a.ipynb": notebook("!exit 3") }],
  [
    "a notebook with magics",
    "pass",
    {
      "a.ipynb": notebook(
        "%matplotlib inline\n!pip install tiles\nname = 'made'\nrest = (5\n  % 3)",
        "%%writefile made\nit's",
        'lines = !cat {name}\nif lines:\n    !test -f $name\nassert (lines, rest) == (["it\'s"], 2)',
      ),
    },
  ],
  ["a program beside a plot", "fail", { "main.cpp": "int main() { return 2; }", "plot.py": "print(1)" }],
  ["binary data", "pass", { "run.sh": "printf '\\377\\0' | cmp - data", data: Buffer.from([255, 0]) }],
])("runs %s, with the outcome %s", async (_, outcome, files) => {
  const { trials } = await job(["run", folder(files)]);
  expect(trials[0].outcome, trials[0].observation.stderr).toBe(outcome);
});

it("installs pytest for an interpreter that lacks it", async () => {
  const bare = folder();
  execFileSync("python3", ["-m", "venv", "--without-pip", bare]);
  const { trials } = await job(["run", folder({ "test_total.py": test("assert 2 == 3") })], {
    PATH: `${join(bare, "bin")}:${process.env.PATH}`,
  });
  expect(trials[0].observation.stdout, trials[0].reason).toContain("FAILED test_total.py::test_total");
});

it.each([
  ["CMakeLists.txt", "project(p CXX)\nadd_executable(app main.cpp)\nadd_definitions(-DCODE=7)\n"],
  ["Makefile", "app: main.cpp\n\tg++ -DCODE=7 $< -o $@\n"],
])("asks about a %s, and shows a script that works", async (name, text) => {
  const project = folder({
    [name]: text,
    "main.cpp": "int main() { return CODE; }",
    "environment.yml": "name: a",
  });
  const { status, stderr } = await cli(["run", project]);
  expect(status).toBe(2);
  write(project, { "run.sh": stderr.slice(stderr.indexOf('cd "')) });
  const { trials, verdict } = await job(["run", project]);
  expect(trials[0].observation.ending).toEqual({ kind: "exited", code: 7 });
  expect(verdict.notes).toContainEqual(expect.stringContaining("did not use environment.yml, and"));
});
