import { type Axis, type Hunk, required, shortName } from "@cubisect/model";
import { bisect } from "../bisect/bisect.ts";
import { type DrillContext, type DrillResults, note, sideOf } from "./context.ts";

const MAX_SINGLE_REVERTS = 4;
export const MAX_REVERT_TRIALS = 1 + MAX_SINGLE_REVERTS;

/**
 * Checks whether reverting a commit's hunks on the last of `commits` brings the old behaviour back. If not, it
 * spends what is left of the drill-down's trials on finding out why.
 */
export async function* checkRevert(
  context: DrillContext,
  hunks: Hunk[],
  commits: Axis,
  trialsLeft: number,
): DrillResults {
  const newEnd = required(commits.candidates.at(-1), "The new end").id;
  const { from, to, sides } = context.change;
  const sideWithout = (reverted: Hunk[], name: string) => {
    const patch = { from, to, hunks: reverted.map(({ id }) => id), revert: true };
    return sideOf(context, "hunks", name, { ...sides.to, commit: newEnd, patch });
  };
  const side = await sideWithout(hunks, "reverted");
  if (side === undefined) return;
  if (side !== "neither") {
    yield { kind: "revert", cures: side === "old" };
    if (side === "new" && trialsLeft >= 2 * Math.log2(commits.candidates.length))
      yield* findSecondCause(context, hunks, commits);
    return;
  }

  // A new definition cannot be reverted once later code uses it, but the one use that does the harm can.
  for (const hunk of hunks.length > 1 && hunks.length <= MAX_SINGLE_REVERTS ? hunks : []) {
    const place = `${hunk.file}:${hunk.startLine}`;
    if ((await sideWithout([hunk], `${place} reverted`)) !== "old") continue;
    yield note(`On the new end, revert only ${place}: other code needs the rest.`);
    return yield { kind: "revert", cures: true };
  }
  yield note("With the hunks reverted, the new end could not be judged.");
}

/** Searches the commits after the culprit, each with the culprit's hunks reverted. */
async function* findSecondCause(context: DrillContext, hunks: Hunk[], commits: Axis): DrillResults {
  const { investigation, change, target } = context;
  const { from, to, sides, kind } = change;
  const oldEnd = commits.candidates.findIndex(({ id }) => id === to);
  if (!target || oldEnd === commits.candidates.length - 1) return;
  const pins = { ...sides.to, patch: { from, to, hunks: hunks.map(({ id }) => id), revert: true } };
  // The culprit's other hunks may be enough too.
  if ((await sideOf(context, "hunks", to, pins)) !== "old") return;

  const { verdict } = await bisect(investigation, {
    axis: { ...commits, oldEnd },
    pins,
    level: "hunks",
    target,
  });
  const suspects = verdict.kind === kind ? verdict.changes.at(-1)?.suspects : undefined;
  const [first, last] = [suspects?.[0], suspects?.at(-1)];
  if (!first || !last) return;
  const where =
    first === last ? shortName(last) : `one of the commits from ${shortName(first)} to ${shortName(last)}`;
  const what = kind === "regression" ? "fails" : "is fixed";
  yield note(
    `With those hunks of ${shortName(to)} reverted, it still ${what} from ${where} on, so there is a second cause there.`,
  );
}
