// Which commits of a range are candidates, after `--skip` and `--path`.
import { posix } from "node:path";
import {
  type Axis,
  InputError,
  type JobRequest,
  listed,
  parseRange,
  shortName,
  valuesOf,
} from "@cubisect/model";
import { resolveCommit, resolveSpan } from "./history.ts";
import { leaveOut, parentsAt } from "./leave-out.ts";
import type { Mirror } from "./mirror.ts";
import { GitError, git, records } from "./plumbing.ts";

/** The axis without the commits that `--skip` names, as `git bisect skip` takes them. */
export async function withoutSkipped(
  mirror: Mirror,
  axis: Axis,
  skip: string[],
  notes: string[],
): Promise<Axis> {
  const { candidates, oldEnd } = axis;
  const ids = new Set(candidates.flatMap(({ id, leftOut = [] }) => [id, ...leftOut]));
  const ends = candidates
    .filter((_, at) => at === oldEnd || at === candidates.length - 1)
    .map(({ id }) => id);
  const skipped = new Set<string>();
  for (const range of skip) {
    const named = (await commitsIn(mirror, range)).filter((id) => ids.has(id));
    const end = named.find((id) => ends.includes(id));
    if (end) {
      throw new InputError(
        `--skip ${range} holds ${shortName(end)}, an end of the range, and both ends are tested. Move that end, or skip less.`,
      );
    }
    if (named.length === 0) notes.push(`--skip ${range} names no commit of the range.`);
    for (const id of named) skipped.add(id);
  }
  if (skipped.size === 0) return axis;
  const isSkipped = candidates.map(({ id }) => skipped.has(id));
  const rest = leaveOut(axis, (at) => isSkipped[at] === true);
  if (endsMeet(rest)) return rest;
  throw new InputError(
    "--skip holds the commit at which the branches of the two ends meet, which must be tested. Skip less.",
  );
}

function endsMeet({ candidates, oldEnd = candidates.length - 1 }: Axis): boolean {
  const ancestorsOf = (end: number) => {
    const reached = new Set([end]);
    for (const at of reached) for (const parent of parentsAt(candidates, at)) reached.add(parent);
    return reached;
  };
  const ofNewEnd = ancestorsOf(candidates.length - 1);
  return [...ancestorsOf(oldEnd)].some((at) => ofNewEnd.has(at));
}

async function commitsIn(mirror: Mirror, text: string): Promise<string[]> {
  const range = parseRange(text);
  if (range.kind !== "span") return Promise.all(valuesOf(range).map((ref) => resolveCommit(mirror, ref)));
  const { old, newer } = await resolveSpan(mirror, range);
  return records(await git(mirror.gitDir, ["rev-list", newer, ...(old ? [`^${old}`] : [])]));
}

/**
 * The axis with only its ends and the commits that touch the paths. A bisection keeps their parents too: only a trial
 * of its own parent shows that a commit made a change, and not one before it that was left out.
 */
export async function touchingPaths(
  mirror: Mirror,
  axis: Axis,
  { path: paths, kind }: Pick<JobRequest, "path" | "kind">,
  notes: string[],
): Promise<Axis> {
  if (paths.length === 0) return axis;
  const { candidates, oldEnd } = axis;
  const ends = [oldEnd ?? 0, candidates.length - 1];
  const tips = candidates.filter((_, at) => ends.includes(at)).map(({ id }) => id);
  for (const path of paths) await refuseUnknownPath(mirror, path, tips);

  const pairs = candidates.flatMap(({ id }, at) =>
    parentsAt(candidates, at).map((parent) => `${id} ${candidates[parent]?.id}\n`),
  );
  const differing = await git(
    mirror.gitDir,
    ["diff-tree", "--stdin", "-r", "-s", "--ignore-submodules=none", "--", ...paths],
    { input: pairs.join("") },
  );
  const counts = new Map<string, number>();
  for (const id of records(differing)) counts.set(id, (counts.get(id) ?? 0) + 1);
  // A merge that takes the paths from one parent does not touch them.
  const touching = candidates.flatMap(({ id }, at) =>
    counts.get(id) === parentsAt(candidates, at).length ? [at] : [],
  );
  if (touching.length === 0) {
    throw new InputError(
      `No commit of the range touches ${listed(paths)}. Widen the range, or leave out --path.`,
    );
  }
  const parents = kind === "sweep" ? [] : touching.flatMap((at) => parentsAt(candidates, at));
  const kept = new Set([...ends, ...touching, ...parents]);
  const chosen = leaveOut(axis, (at) => !kept.has(at) && parentsAt(candidates, at).length > 0);
  const others = candidates.length - chosen.candidates.length;
  if (others > 0) notes.push(`--path ${listed(paths)} left out ${others} of ${candidates.length} commits.`);
  return chosen;
}

async function refuseUnknownPath(mirror: Mirror, path: string, tips: string[]): Promise<void> {
  const found = await git(mirror.gitDir, ["rev-list", "-1", "--full-history", ...tips, "--", path]).catch(
    (error) => {
      if (!(error instanceof GitError)) throw error;
      throw new InputError(`--path ${path} must be a path within the repository, from its top.`);
    },
  );
  if (found) return;
  const nameOf = (file: string) => posix.basename(file).toLowerCase();
  const all = await git(mirror.gitDir, ["ls-tree", "-r", "-t", "-z", "--name-only", ...tips.slice(-1)]);
  const alike = records(all, "\0").filter((file) => nameOf(file) === nameOf(path));
  const hint =
    alike.length > 0 ? `Did you mean ${listed(alike, 3)}?` : "Check the spelling, from the repository's top.";
  throw new InputError(`--path ${path} never existed in the history of this range. ${hint}`);
}
