// The options that test a project by its own build and tests.
import { InputError } from "./errors.ts";
import { flagOf, type JobOptions } from "./options.ts";
import type { Files } from "./reproducer.ts";

type ProjectOptions = Partial<Pick<JobOptions, "build" | "run" | "test">>;

/** With a build and nothing to run, `buildOnly` holds whether or not it was given. */
export function impliesBuildOnly({ build, run, test, files }: ProjectOptions & { files: Files }): boolean {
  return Boolean(build) && !run && !test && Object.keys(files).length === 0;
}

/** A pytest id starts with a file or a folder. Any other name is CTest's. */
export function testKindOf(test: string): "pytest" | "ctest" {
  return /^[^:]*(\.py|\/)(::|$)/.test(test) ? "pytest" : "ctest";
}

/** Whether these options say what to do without a reproducer. */
export function needsNoReproducer({
  build,
  run,
  test,
}: Partial<Record<keyof ProjectOptions, unknown>>): boolean {
  return Boolean(build || run || test);
}

/** Whether the job's trials are built and run in trees that it keeps. */
export function usesBuildTrees({ build, run, test }: ProjectOptions): boolean {
  return Boolean(build || run || (test && testKindOf(test) === "ctest"));
}

/**
 * Beside `--run`, the reproducer's files are put at the top of the tree, where a user of `git bisect` would keep them:
 * before the build if that names one of them, and otherwise before the run, unless that looks for them itself.
 */
export function stageThatCopies({
  files,
  build,
  run,
}: ProjectOptions & { files: Files }): "build" | "run" | undefined {
  const names = Object.keys(files);
  if (run === undefined || names.length === 0) return undefined;
  const words = build?.split(/[\s"'=;&|()<>]+/) ?? [];
  if (words.some((word) => names.includes(word.replace(/^\.\//, "")))) return "build";
  return run.includes("CUBISECT_REPRODUCER") ? undefined : "run";
}

/** A ref holds no colon, and a path may. */
export function parseTake(take: string): { ref: string; path: string } {
  const [, ref, given] = /^([^:]+):(.+)$/s.exec(take) ?? [];
  const path = given?.replace(/^(\.\/)+|\/+$/g, "");
  if (!ref || !path || /^\/|(^|\/)\.\.?(\/|$)/.test(path)) {
    throw new InputError(
      `--take ${take} must be a ref and a path within the repository, such as main:tests/sort.cu.`,
    );
  }
  return { ref, path };
}

export function checkProjectOptions(options: JobOptions): void {
  const { commits, run, test, take } = options;
  const given = (["build", "run", "test", "take", "patch"] as const).find((name) => options[name]?.length);
  if (given && !commits) {
    throw new InputError(
      `${flagOf(given)} works on a repository's commits. Add --commits OLD..NEW, or one commit.`,
    );
  }
  if (run && test) throw new InputError("--run and --test each say what to run. Keep one.");
  const idle = (["entry", "language"] as const).find((name) => options[name] && (run || test));
  if (idle)
    throw new InputError(
      `${flagOf(idle)} is for a reproducer, and ${run ? "--run" : "--test"} takes its place.`,
    );
  if (options.buildOnly && !options.build && (run || (test && testKindOf(test) === "pytest"))) {
    throw new InputError("--build-only has no build to judge here. Give it with --build.");
  }
  const usesFlags = test ? !options.build || testKindOf(test) === "pytest" : !run;
  if (options.flags.some(Boolean) && !usesFlags) {
    throw new InputError(
      "--flags would reach nothing here. Put them in the command of --build, or use --args.",
    );
  }
  take.forEach(parseTake);
}
