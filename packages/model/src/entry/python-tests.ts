import { type Outline, takesAction, usedDefinitions } from "./outline.ts";

export interface PythonTests {
  runner: "pytest" | "unittest";
  /** What starts the tests: cubisect, the script's own call to the runner, or the user's choice. */
  startedBy: "cubisect" | "script" | "unclear";
}

export const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
/** Another framework's entry point, or a loop over the script's own functions. */
const FINDS_TESTS =
  /\.main\(|\b(run_tests|run_module_suite|getmembers)\(|\b(globals|locals|vars)\(\)[.[]|\bin (\w+\()?(globals|dir)\(/;

/** The tests that a Python file holds, unless it has none or calls them all itself. */
export function pythonTestsOf(file: string, outline: Outline): PythonTests | undefined {
  const { definitions, topLevel } = outline;
  const used = usedDefinitions(outline);
  const started = [...topLevel, ...[...used].map((name) => definitions.get(name))].join("\n");
  if (/\bpytest\.main\(/.test(started)) return { runner: "pytest", startedBy: "script" };

  const cases = [...definitions].filter(([, text]) => /^class .*TestCase\b/.test(text));
  const plain = [...definitions].filter(
    ([, text]) =>
      /^(async +)?def +test(_|\w*\(\))/.test(text) ||
      (/^class +Test(?!.*TestCase\b)/.test(text) && /\bdef +test/.test(text)),
  );
  const importsPytest = topLevel.some((line) => /^(import|from) .*\bpytest\b/.test(line));
  const callsUnittest = /\bunittest\.main\(|\bTextTestRunner\(/.test(started);
  if (callsUnittest && (cases.length > 0 || plain.length === 0 || !started.includes("__name__"))) {
    return { runner: "unittest", startedBy: "script" };
  }

  const tests = [...cases, ...plain];
  // A class may be named only to have more tests made from it.
  const uncalled = tests.filter(
    ([name, text]) =>
      !used.has(name) || (text.startsWith("class") && !started.replace(text, "").includes(`${name}(`)),
  );
  if (uncalled.length === 0 || (!callsUnittest && FINDS_TESTS.test(started))) return undefined;
  const runner = plain.length > 0 || importsPytest ? "pytest" : "unittest";
  const hasOwnMain = !callsUnittest && /\b__name__ *==|\bexit\(/.test(topLevel.join("\n"));
  const takesArguments = plain.some(([, text]) => /^def +\w+\(\w/.test(text));
  const mayBeScript = takesArguments && takesAction(outline) && !importsPytest && !TEST_FILE.test(file);
  const isClear = uncalled.length === tests.length && !hasOwnMain && !mayBeScript;
  return { runner, startedBy: isClear ? "cubisect" : "unclear" };
}
