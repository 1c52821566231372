import { type Axis, baseName, entryOf, type Hunk, type JobRequest, usesBuildTrees } from "@cubisect/model";
import { groups } from "d3-array";
import { criterionFor } from "../failure/criterion.ts";
import { orderFor } from "../order.ts";
import { type DrillContext, type DrillResults, sideOf } from "./context.ts";
import { checkRevert, MAX_REVERT_TRIALS } from "./revert.ts";
import { shrink } from "./shrink.ts";

const MOST_NAMED = 8;
const NOT_CODE = /(^|\/)(tests?|docs?|examples?|benchmarks?|\.github|\.buildkite)\/|\.(md|rst)$/i;

/**
 * From a commit to the fewest of its hunks that give its parent the new behaviour. `commits` are those that were
 * searched, if the last of them still has that behaviour.
 */
export async function* findHunks(
  context: DrillContext,
  repo: string,
  commits: Axis | undefined,
): DrillResults {
  const { lab, request } = context.investigation;
  const { from, to, sides } = context.change;
  const all = await lab.hunks(repo, from, to);
  if (all.length === 0) return;

  const keptForRevert = Math.min(MAX_REVERT_TRIALS, Math.ceil(request.drillTrials / 10));
  let trialsLeft = request.drillTrials - keptForRevert;
  const applyToParent = async (hunks: Hunk[]) => {
    if (trialsLeft-- <= 0) return undefined;
    const patch = { from, to, hunks: hunks.map(({ id }) => id), revert: false };
    return sideOf(context, "hunks", labelOf(hunks, all.length), { ...sides.to, commit: from, patch });
  };

  // A guess at the hunks that can matter saves trials. It is used only if a trial bears it out.
  let likely = all.filter(({ file }) => !NOT_CODE.test(file));
  if (new Set(all.map(({ file }) => file)).size > 1 && trialsLeft > 1 && hasFootprint(request)) {
    trialsLeft--;
    likely = (await hunksReadByBuild(context, all)) ?? likely;
  }
  const isNarrower =
    likely.length > 0 && likely.length < all.length && (await applyToParent(likely)) === "new";
  const { items: hunks, minimal } = await shrink(
    isNarrower ? likely : all,
    ({ file }) => file,
    applyToParent,
  );
  yield { kind: "hunks", hunks, total: all.length, minimal };

  if (commits) yield* checkRevert(context, hunks, commits, trialsLeft);
}

/** "3 of 12: span.h:41,88 copy.h:7". */
function labelOf(hunks: Hunk[], total: number): string {
  const places = groups(hunks.slice(0, MOST_NAMED), ({ file }) => file).map(
    ([file, own]) => `${baseName(file)}:${own.map(({ startLine }) => startLine)}`,
  );
  return `${hunks.length} of ${total}: ${places.join(" ")}${hunks.length > MOST_NAMED ? " …" : ""}`;
}

/** Whether a build can list the files of the repository that it reads. */
function hasFootprint(request: JobRequest): boolean {
  return usesBuildTrees(request) || (["cuda", "cpp"].includes(entryOf(request).language) && !request.setup);
}

async function hunksReadByBuild(context: DrillContext, all: Hunk[]): Promise<Hunk[] | undefined> {
  const { investigation, change, target } = context;
  const { request } = investigation;
  const order = orderFor(request, change.sides.to);
  const experiment = { level: "hunks", candidate: `${all.length} of ${all.length}`, order } as const;
  const { footprint } = (await investigation.test(experiment, criterionFor(request, target))) ?? {};
  const read = new Set(footprint?.files);
  return footprint && all.filter(({ file }) => read.has(file));
}
