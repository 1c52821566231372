import type { Stage } from "@cubisect/model";
import type { Executed } from "@cubisect/runner";
import { notHeld } from "../cache/lookups.ts";

/** The exit code by which a script for `git bisect run` says that it cannot test a commit. */
export const SKIP_CODE = 125;

/** Ends a trial early. With an obstacle the candidate is untestable; without one, the stage has failed. */
export class StepFailed extends Error {
  override name = "StepFailed";

  constructor(
    readonly stage: Stage,
    readonly obstacle: string | undefined,
    readonly executed?: Executed,
  ) {
    super(obstacle ?? `The ${stage} failed.`);
  }
}

const UNTITLED = "The environment";

/** Quotes the installer's own reason. */
export function installFailure(title = UNTITLED, executed: Executed): StepFailed {
  const { ending, stdout, stderr } = executed;
  const lines = (stderr.trim() || stdout).split("\n").filter((line) => line.trim());
  const complaint = lines.find((line) => /\b(error|critical)\b/i.test(line)) ?? lines.at(-1) ?? "no message";
  // uv's and micromamba's solvers give their reasons below a heading.
  const heading = lines.findIndex((line) => /No solution found when|Could not solve for/.test(line));
  const reason =
    heading < 0
      ? withBuildError(complaint, lines)
      : lines
          .slice(heading + 1)
          .filter((line) => !line.startsWith("critical "))
          .join(" ")
          .replace(/[\s│├└╰─▶]+/g, " ")
          .replace(/^ cause:/, "");
  const why = ending.kind === "over-limit" ? `it went over the limit on ${ending.limit}` : reason.trim();
  return new StepFailed("install", `${title} could not be installed: ${why.slice(0, 300)}`, executed);
}

/** uv's first error names only the package that it could not build. A compiler or the build backend says why below it. */
function withBuildError(complaint: string, lines: string[]): string {
  const failed = /Failed to build `[^\s`]+/.exec(complaint)?.[0];
  if (!failed) return complaint;
  const below = lines.slice(lines.indexOf(complaint) + 1).map((line) => line.trim());
  const error =
    below.find((line) => /[\d)]: (fatal )?error\b/.test(line)) ??
    below.findLast((line) => /^(error|[\w.]*(Error|Exception)): /.test(line));
  return error ? `${failed}\`: ${error}` : complaint;
}

export function setupFailure(executed: Executed): StepFailed {
  const skips = executed.ending.kind === "exited" && executed.ending.code === SKIP_CODE;
  const obstacle = skips ? `The set-up exited with ${SKIP_CODE}, which means untestable.` : undefined;
  return new StepFailed("setup", obstacle, executed);
}

/** An offline job needs something that the home lacks. */
export class NotHeld extends StepFailed {
  constructor(title = UNTITLED) {
    super("install", notHeld(title));
  }
}
