import type { Entry } from "@cubisect/model";
import type { Lookups } from "../cache/lookups.ts";
import { type Layer, stepIn, toolsOf } from "../layer.ts";
import { installPrefix } from "../sources/conda/prefix.ts";
import { SKIP_CODE } from "../steps/failure.ts";
import type { Executor } from "../steps/step.ts";

export const NO_TEST_RAN = "No test ran: none was found, or all were skipped.";

/**
 * Starts the tests, or the script that starts them, and exits as they went. Left alone, both runners exit with 0
 * when every test is skipped, and a script that calls one often drops its result.
 */
const LAUNCHER = `
import os, runpy, sys
runner, start, *words = sys.argv[1:]
passed, failed = [], []

if runner == "pytest":
    sys.path += os.environ.get("CUBISECT_PYTEST", "").split()
    import pytest

    class Tally:
        def pytest_runtest_call(self):
            print()  # What a test prints then starts on a line of its own.
        def pytest_runtest_logreport(self, report):
            if report.when == "call" and report.passed: passed.append(report)

    def main(args=None, plugins=None, original=pytest.main):
        code = original(args, [*(plugins or []), Tally()])
        if code not in (0, 5): failed.append(code)
        return code
    pytest.main = main
    run_tests = lambda: main(["-s", "-rfEs", *words])
else:
    import unittest

    def add_success(self, test, original=unittest.TextTestResult.addSuccess):
        passed.append(test)
        original(self, test)
    unittest.TextTestResult.addSuccess = add_success

    def run(self, test, original=unittest.TextTestRunner.run):
        result = original(self, test)
        if not result.wasSuccessful(): failed.append(1)
        return result
    unittest.TextTestRunner.run = run
    def run_tests():
        sys.path[1:1] = [os.path.dirname(os.path.abspath(word)) for word in words]
        unittest.main(None, argv=["unittest", *words])

try:
    if start == "script":
        sys.argv = words
        sys.path[0] = os.path.dirname(os.path.abspath(words[0]))
        runpy.run_path(words[0], run_name="__main__")
    else:
        sys.path[0] = os.getcwd()
        run_tests()
except SystemExit as end:
    if end.code not in (None, 0, 5) or (end.code and passed): raise
if failed: sys.exit(int(failed[0]))
if not passed:
    print(${JSON.stringify(NO_TEST_RAN)}, file=sys.stderr)
    sys.exit(${SKIP_CODE})
`;

/** Flags go to the interpreter, except those after `-m pytest`. */
export function testCommand(
  tests: NonNullable<Entry["tests"]>,
  scripts: string[],
  flags: string[],
): string[] {
  const at = flags.findIndex((flag) => flag.startsWith("-m"));
  const own = at < 0 ? flags : flags.slice(0, at);
  const runners = at < 0 ? [] : flags.slice(at + (flags[at] === "-m" ? 2 : 1));
  const start = tests.startedByScript ? "script" : "runner";
  return ["python3", ...own, "-c", LAUNCHER, tests.runner, start, ...runners, ...scripts];
}

const VERSION_IF_LACKING = `
import importlib.util, sys
if not importlib.util.find_spec("pytest"): print("%d.%d" % sys.version_info[:2])`;

/**
 * pytest for an interpreter that lacks it. It comes from conda-forge, since the job's index may not have it, and
 * is searched last, so that it replaces none of the packages under test.
 */
export async function pytestLayer(
  layer: Layer,
  executor: Executor,
  { home }: Lookups,
): Promise<Partial<Layer> | undefined> {
  const step = stepIn(toolsOf(layer), { kind: "build", command: ["python3", "-c", VERSION_IF_LACKING] });
  const { value: version } = await executor.make({ step, read: ({ stdout }) => stdout.trim() });
  if (!/^\d+\.\d+$/.test(version)) return undefined;
  const wanted = { title: "pytest", name: "pytest", specs: ["pytest", `python=${version}`] };
  const { path, input } = await installPrefix(wanted, () => null, executor, home);
  return {
    inputs: { [path]: input },
    env: { CUBISECT_PYTEST: `${path}/lib/python${version}/site-packages` },
  };
}
