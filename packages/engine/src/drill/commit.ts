import { type Axis, required, shortName } from "@cubisect/model";
import { type DrillContext, type DrillResults, note } from "./context.ts";
import { findHunks } from "./hunks.ts";

/**
 * From a change between two commits to the commit that made it, and on to its hunks. `commits` are those that were
 * searched, if the last of them still has the new behaviour.
 */
export async function* examineCommit(context: DrillContext, commits: Axis | undefined): DrillResults {
  const { lab, request } = context.investigation;
  const { from, to, sides } = context.change;
  const repo = required(sides.to.repo, "The commit's repository");
  const info = await lab.describe(repo, to);
  // The old side is a stand-in where the parent gave no evidence.
  if (!info.parents.includes(from)) {
    return yield note(`${shortName(from)} is not a parent of ${shortName(to)}, so no one commit was named.`);
  }
  yield { kind: "commit", hash: to, info };
  if (request.drill) yield* findHunks(context, repo, commits);
}
