// How `--run` and `--test` are started. Each stands in for a reproducer's language.
import { type JobRequest, stageThatCopies, testKindOf } from "@cubisect/model";
import { type Language, runStep } from "../languages/language.ts";
import { INSIDE, type Layer, searchPaths } from "../layer.ts";
import type { TrialSpec } from "../spec.ts";
import { SKIP_CODE } from "../steps/failure.ts";
import { ctestPattern } from "./ctest.ts";
import { pytestLanguage } from "./pytest.ts";

type Request = Pick<
  JobRequest,
  "files" | "build" | "run" | "test" | "flags" | "match" | "metric" | "outputChanges"
>;

/** The language of a request's entry, or what takes its place where the project's own test is run. */
export function withProjectTest(language: Language, request: Request): Language {
  const { build, run, test, flags } = request;
  const hasFiles = Object.keys(request.files).length > 0;
  if (hasFiles && run === undefined && test === undefined) return language;
  if (test !== undefined && testKindOf(test) === "pytest") return pytestLanguage(language, test);

  const commands = [build, run, ...flags].join(" ");
  const common = {
    ...language,
    toolkit: (given) =>
      /\bnvcc\b|CUDA\w*=(on|1)\b/i.test(commands) ? "required" : language.toolkit?.(given),
  } satisfies Language;
  if (test === undefined) {
    const script = run && scriptOf(run, stageThatCopies(request) === "run");
    return {
      ...common,
      run: (spec, layer) => runInTree(spec, layer, ["bash", "-c", script ?? "true", "bash"]),
    };
  }
  // CTest shows the output of a test that passes only when it is verbose.
  const readsOutput = Boolean(request.match || request.metric || request.outputChanges);
  const script = ctestScript(readsOutput ? TEST_OUTPUT_ALONE : "cat");
  const words = ["-R", ctestPattern(test), readsOutput ? "--verbose" : "--output-on-failure"];
  return {
    ...common,
    tools: () => ["cmake"],
    run: (spec, layer) => runInTree(spec, layer, ["bash", "-c", script, "bash", ...words]),
    obstacle: (ending) =>
      ending.kind === "exited" && ending.code === SKIP_CODE
        ? `CTest skipped ${test}, or could not start it.`
        : undefined,
  };
}

/** CTest's own lines hold times and the test's number, which differ between commits. They go to standard error. */
const TEST_OUTPUT_ALONE = `sed -E '/^[0-9]+: /!{w /dev/stderr
d;}; /^[0-9]+: Test command: /,/^[0-9]+: Test timeout computed/d; s/^[0-9]+: //'`;

/** CTest exits with 0 when it has run nothing. If a fixture failed, the test is not run, and that failure counts. */
function ctestScript(filter: string): string {
  return `
log=$(mktemp); cd "$CUBISECT_BUILD" || exit ${SKIP_CODE}
ctest "$@" 2>&1 | tee "$log" | ${filter}; code=\${PIPESTATUS[0]}
ended() { grep -qE "^ *[0-9]+/[0-9]+ Test .*[*]{3}($1)" "$log"; }
ended 'Failed|Exception|Timeout' && exit "$code"
ended 'Skipped|Not Run' || grep -q '^No tests were found' "$log" && exit ${SKIP_CODE}
exit "$code"`;
}

export const COPY_REPRODUCER = 'cp -R "$CUBISECT_REPRODUCER"/. .';

/** Passes `--args` on to the command. */
function scriptOf(command: string, copiesReproducer: boolean): string {
  const copy = copiesReproducer ? `${COPY_REPRODUCER} || exit; ` : "";
  return `${copy}if [ $# = 0 ]; then eval ${quoted(command)}; else eval ${quoted(`${command.trimEnd()} "$@"`)}; fi`;
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function runInTree({ arch }: TrialSpec, layer: Layer, command: string[]) {
  const env = { ...searchPaths(layer), CUBISECT_REPRODUCER: INSIDE.reproducer, CUBISECT_ARCH: arch };
  return runStep(layer, { files: {} }, { command, cwd: INSIDE.checkout, env });
}
