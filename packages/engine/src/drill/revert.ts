import {
  type Axis,
  type ChangeFinding,
  type Hunk,
  required,
  type Selection,
  shortName,
} from "@cubisect/model";
import { mainPath } from "@cubisect/search";
import { bisect } from "../bisect/bisect.ts";
import { historyOf } from "../driver/groups.ts";
import { type DrillContext, type DrillResults, note, sideOf } from "./context.ts";

const MAX_SINGLE_REVERTS = 4;
const MAX_EARLIER_REVERTS = 8;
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
  const sideWithout = (reverted: Hunk[], name: string) =>
    sideOf(context, "hunks", name, without(context, reverted, newEnd));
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
  yield (await revertEarlier(context, hunks, commits, trialsLeft)) ??
    note("With the hunks reverted, no commit could be judged.");
}

function without({ change: { from, to, sides } }: DrillContext, hunks: Hunk[], commit: string): Selection {
  return { ...sides.to, commit, patch: { from, to, hunks: hunks.map(({ id }) => id), revert: true } };
}

/** Finds the newest commit after the culprit where the revert applies, and from there back the newest where it builds. */
async function revertEarlier(
  context: DrillContext,
  hunks: Hunk[],
  commits: Axis,
  trialsLeft: number,
): Promise<ChangeFinding | undefined> {
  const { investigation, change } = context;
  const culprit = commits.candidates.findIndex(({ id }) => id === change.to);
  const line = mainPath(historyOf(commits), culprit, commits.candidates.length - 1).slice(0, -1);
  const ids = line.map((position) => required(commits.candidates[position], "A candidate").id);
  const lastThat = async (
    count: number,
    first: number,
    holds: (commit: string) => Promise<boolean | undefined>,
  ) => {
    let [low, high] = [-1, count];
    for (let at = first; high - low > 1; at = (low + high) >> 1) {
      const answer = await holds(required(ids[at], "A commit"));
      if (answer === undefined) break;
      [low, high] = answer ? [at, high] : [low, at];
    }
    return low;
  };

  const applying = await lastThat(ids.length, ids.length - 1, (commit) =>
    investigation.lab.canCheckOut(without(context, hunks, commit)),
  );
  let finding: ChangeFinding | undefined;
  let allowed = Math.min(MAX_EARLIER_REVERTS, Math.max(1, trialsLeft));
  await lastThat(applying + 1, applying, async (at) => {
    const side =
      allowed-- > 0
        ? await sideOf(context, "hunks", `reverted on ${shortName(at)}`, without(context, hunks, at))
        : undefined;
    if (side === "old" || side === "new") finding = { kind: "revert", cures: side === "old", at };
    return side && side !== "neither";
  });
  return finding;
}

/** Searches the commits after the culprit, each with the culprit's hunks reverted. */
async function* findSecondCause(context: DrillContext, hunks: Hunk[], commits: Axis): DrillResults {
  const { investigation, change, target } = context;
  const { to, kind } = change;
  const oldEnd = commits.candidates.findIndex(({ id }) => id === to);
  if (!target || oldEnd === commits.candidates.length - 1) return;
  const pins = without(context, hunks, to);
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
