import type { Hunk } from "@cubisect/model";
import { type DrillContext, type DrillResults, note, sideOf } from "./context.ts";

const MAX_SINGLE_REVERTS = 4;
export const MAX_REVERT_TRIALS = 1 + MAX_SINGLE_REVERTS;

/** Checks whether reverting a commit's hunks on a later commit, `newEnd`, brings the old behaviour back. */
export async function* checkRevert(context: DrillContext, hunks: Hunk[], newEnd: string): DrillResults {
  const { from, to, sides } = context.change;
  const sideWithout = (reverted: Hunk[], name: string) => {
    const patch = { from, to, hunks: reverted.map(({ id }) => id), revert: true };
    return sideOf(context, "hunks", name, { ...sides.to, commit: newEnd, patch });
  };
  const side = await sideWithout(hunks, "reverted");
  if (side === undefined) return;
  if (side !== "neither") return yield { kind: "revert", cures: side === "old" };

  // A new definition cannot be reverted once later code uses it, but the one use that does the harm can.
  for (const hunk of hunks.length > 1 && hunks.length <= MAX_SINGLE_REVERTS ? hunks : []) {
    const place = `${hunk.file}:${hunk.startLine}`;
    if ((await sideWithout([hunk], `${place} reverted`)) !== "old") continue;
    yield note(`On the new end, revert only ${place}: other code needs the rest.`);
    return yield { kind: "revert", cures: true };
  }
  yield note("With the hunks reverted, the new end could not be judged.");
}
