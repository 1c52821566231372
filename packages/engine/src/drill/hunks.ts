import { type Hunk, languageOf, type Selection } from "@cubisect/model";
import { criterionFor } from "../failure/criterion.ts";
import { orderFor } from "../order.ts";
import { type Lead, sideOf } from "./lead.ts";
import { shrink } from "./shrink.ts";

const NOT_CODE = /(^|\/)(tests?|docs?|examples?|benchmarks?|\.github|\.buildkite)\/|\.(md|rst)$/i;
const MAX_SINGLE_REVERTS = 4;

/**
 * From a commit to the fewest of its hunks that give its parent the new behaviour. `newEnd` is a later commit
 * that still has that behaviour.
 */
export async function findHunks(lead: Lead, newEnd: string | undefined): Promise<void> {
  const { investigation, change } = lead;
  const { repo = "", commit: from = "" } = change.sides.from;
  const { commit: to = "" } = change.sides.to;
  const all = await investigation.lab.hunks(repo, from, to);
  if (all.length === 0) return;

  const patched = (commit: string, hunks: Hunk[], revert: boolean): Selection => ({
    ...change.sides.to,
    commit,
    patch: { from, to, hunks: hunks.map(({ id }) => id), revert },
  });
  const { drillTrials } = investigation.request;
  // The last are kept for reverting.
  let left = drillTrials - Math.min(1 + MAX_SINGLE_REVERTS, Math.ceil(drillTrials / 10));
  const test = async (hunks: Hunk[]) =>
    left-- > 0
      ? sideOf(lead, "hunks", `${hunks.length} of ${all.length}`, patched(from, hunks, false))
      : undefined;

  let likely = all.filter(({ file }) => !NOT_CODE.test(file));
  if (new Set(all.map(({ file }) => file)).size > 1 && left > 1 && isCompiled(lead)) {
    left--;
    likely = (await hunksRead(lead, all)) ?? likely;
  }
  const isNarrower = likely.length > 0 && likely.length < all.length && (await test(likely)) === "new";
  const { items: hunks, minimal } = await shrink(isNarrower ? likely : all, ({ file }) => file, test);
  lead.found({ hunks, hunkCount: all.length, hunksMinimal: minimal });

  if (newEnd) await tryReverting(lead, hunks, (some) => patched(newEnd, some, true));
}

async function tryReverting(lead: Lead, hunks: Hunk[], without: (hunks: Hunk[]) => Selection): Promise<void> {
  const side = await sideOf(lead, "hunks", "reverted", without(hunks));
  if (side !== "neither") return lead.found({ revertCures: side && side === "old" });
  // A definition cannot go while other code uses it, but its one guilty use can.
  for (const hunk of hunks.length > 1 && hunks.length <= MAX_SINGLE_REVERTS ? hunks : []) {
    const place = `${hunk.file}:${hunk.startLine}`;
    if ((await sideOf(lead, "hunks", `${place} reverted`, without([hunk]))) !== "old") continue;
    lead.note(`On the new end, revert only ${place}: other code needs the rest.`);
    return lead.found({ revertCures: true });
  }
  lead.note("With the hunks reverted, the new end could not be judged.");
}

function isCompiled({ investigation: { request } }: Lead): boolean {
  return ["cuda", "cpp"].includes(request.language ?? languageOf(request.files)) && !request.setup;
}

/** Those in the files that the commit's build reads. */
async function hunksRead({ investigation, change, target }: Lead, all: Hunk[]): Promise<Hunk[] | undefined> {
  const { request } = investigation;
  const order = orderFor(request, change.sides.to);
  const experiment = { level: "hunks", candidate: `${all.length} of ${all.length}`, order } as const;
  const { footprint } = (await investigation.test(experiment, criterionFor(request, target))) ?? {};
  const read = new Set(footprint?.files);
  return footprint && all.filter(({ file }) => read.has(file));
}
