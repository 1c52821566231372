// How `--run` and `--test` are started. Each stands in for a reproducer's language.
import { type JobRequest, testKindOf } from "@cubisect/model";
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

  const words = [build, run, ...flags].join(" ");
  const common = {
    ...language,
    toolkit: (given) => (/\bnvcc\b|CUDA\w*=(on|1)\b/i.test(words) ? "required" : language.toolkit?.(given)),
  } satisfies Language;
  if (test === undefined) {
    const script = run && withReproducer(run, hasFiles);
    return {
      ...common,
      run: (spec, layer) => runInTree(spec, layer, ["bash", "-c", script ?? "true", "bash"]),
    };
  }
  // CTest shows the output of a test that passes only when it is verbose.
  const output =
    request.match || request.metric || request.outputChanges ? "--verbose" : "--output-on-failure";
  return {
    ...common,
    tools: () => ["cmake"],
    run: (spec, layer) =>
      runInTree(spec, layer, ["bash", "-c", RUN_CTEST, "bash", "-R", ctestPattern(test), output]),
    obstacle: (ending) =>
      ending.kind === "exited" && ending.code === SKIP_CODE
        ? `CTest skipped ${test}, or could not start it.`
        : undefined,
  };
}

/** CTest exits with 0 when it has run nothing. */
const RUN_CTEST = `
log=$(mktemp); cd "$CUBISECT_BUILD" || exit ${SKIP_CODE}
ctest "$@" 2>&1 | tee "$log" | sed -E 's/^[0-9]+: //'; code=\${PIPESTATUS[0]}
grep -qE '^ *[0-9]+/[0-9]+ Test .*\\*\\*\\*(Skipped|Not Run)|^No tests were found' "$log" && exit ${SKIP_CODE}
exit "$code"`;

/**
 * Passes `--args` on to the command. Unless the command looks for the reproducer's files itself, they are put at the
 * top of the tree, where a user of `git bisect` would keep them.
 */
function withReproducer(command: string, hasFiles: boolean): string {
  const copy =
    hasFiles && !command.includes("CUBISECT_REPRODUCER") ? 'cp -R "$CUBISECT_REPRODUCER"/. . || exit; ' : "";
  return `${copy}if [ $# = 0 ]; then eval ${quoted(command)}; else eval ${quoted(`${command.trimEnd()} "$@"`)}; fi`;
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function runInTree({ arch }: TrialSpec, layer: Layer, command: string[]) {
  const env = { ...searchPaths(layer), CUBISECT_REPRODUCER: INSIDE.reproducer, CUBISECT_ARCH: arch };
  return runStep(layer, { files: {} }, { command, cwd: INSIDE.checkout, env });
}
