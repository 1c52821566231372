// `--take` and `--patch`: checked before the search, and reported by each trial.
import {
  type Axis,
  InputError,
  type JobRequest,
  type Plan,
  parseTake,
  shortName,
  type TrialResult,
} from "@cubisect/model";
import { resolveCommit } from "./git/history.ts";
import type { Mirror } from "./git/mirror.ts";
import { entriesAt, type Overlay, readingsOf } from "./git/overlay.ts";
import { git, orElse, records } from "./git/plumbing.ts";
import type { Repositories } from "./git/repositories.ts";
import { patchesOf } from "./spec.ts";
import type { Commit } from "./steps/step.ts";

/** A patch is tried on this many of the commits that change its files, before it is said to apply nowhere. */
const MOST_TRIES = 200;

/** Pins each `--take` to a commit, and refuses a `--patch` that would never be used. */
export async function withOverlay(
  plan: Plan,
  request: JobRequest,
  repositories: Repositories,
): Promise<Plan> {
  const { repo, take, patch: names } = request;
  if (!repo || take.length + names.length === 0) return plan;
  const mirror = await repositories.mirror(repo);
  const taken = await Promise.all(take.map((one) => resolveTake(mirror, one)));
  const commits = plan.axes.find(({ kind }) => kind === "commit");
  const overlay = { taken, patches: patchesOf(request) };

  for (const [index, name] of names.entries()) {
    const paths = await pathsIn(mirror, name, overlay.patches.slice(index, index + 1));
    const tried = commits ? await whereItMayApply(mirror, commits, paths) : [plan.pins.commit ?? []].flat();
    let applies = false;
    for (const hash of tried)
      applies ||= (await repositories.treeOf({ repo, hash, overlay })).applied[index] === true;
    if (!applies) {
      throw new InputError(
        `--patch ${name} applies to none of the commits. It changes ${paths.slice(0, 3).join(", ")}. ` +
          `To see why, check out ${tried.slice(0, 1).map(shortName)} and run git apply --check on it.`,
      );
    }
  }
  return taken.length > 0 ? { ...plan, pins: { ...plan.pins, taken } } : plan;
}

/** Has a trial say which patches applied. */
export async function withPatchFacts(
  result: TrialResult,
  commit: Commit | undefined,
  { patch: names }: JobRequest,
  repositories: Repositories,
): Promise<TrialResult> {
  // A commit that cannot be checked out has already made its trial untestable.
  const made = commit && names.length > 0 && (await repositories.treeOf(commit).catch(() => undefined));
  if (!made) return result;
  const patches = names.map((name, index) => ({ name, applied: made.applied[index] === true }));
  return { ...result, observation: { ...result.observation, patches } };
}

async function resolveTake(mirror: Mirror, take: string): Promise<Overlay["taken"][number]> {
  const { ref, path } = parseTake(take);
  const commit = await resolveCommit(mirror, ref);
  if ((await entriesAt(mirror.gitDir, commit, path)).length > 0) return { commit, path };
  throw new InputError(
    `--take ${take}: ${ref} has no ${path}. Give the path from the top of the repository.`,
  );
}

async function pathsIn({ gitDir }: Mirror, name: string, patches: string[]): Promise<string[]> {
  for (const input of patches.flatMap(readingsOf).reverse()) {
    const lines = await git(gitDir, ["apply", "--numstat", "-z"], { input }).catch(orElse(""));
    if (lines) return records(lines, "\0").map((line) => line.replace(/^\S+\t\S+\t/, ""));
  }
  throw new InputError(
    `--patch ${name} is not a patch that git can read. Make it with git diff or git format-patch.`,
  );
}

/** The ends, and then the commits between them that change one of the files. */
async function whereItMayApply({ gitDir }: Mirror, { candidates }: Axis, paths: string[]): Promise<string[]> {
  const ids = candidates.map(({ id }) => id);
  const ends = [...ids.slice(0, 1), ...ids.slice(-1)];
  if (ids.length <= MOST_TRIES) return [...new Set([...ends, ...ids])];
  const argv = ["diff-tree", "--stdin", "-m", "-s", "--", ...paths.map((path) => `*${path}`)];
  const changing = records(await git(gitDir, argv, { input: `${ids.join("\n")}\n` }));
  const stride = Math.ceil(changing.length / MOST_TRIES);
  return [...new Set([...ends, ...changing.filter((_, index) => index % stride === 0)])];
}
