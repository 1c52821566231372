import {
  type Axis,
  type CommitInfo,
  InputError,
  type JobRequest,
  type Range,
  shortName,
  WORKTREE,
} from "@cubisect/model";
import { commitAt, isDate } from "./dates.ts";
import type { Mirror } from "./mirror.ts";
import { git, orElse, records } from "./plumbing.ts";

export const MAX_COMMITS = 200_000;

const SHALLOW = "the clone is shallow (git fetch --unshallow gets the rest)";

interface Meaning {
  /** A date is one of this branch. Default: HEAD. */
  tip?: string;
  isOldEnd?: boolean;
}

/** The commit that a ref, a date or WORKTREE means. Where the user cannot know which that is, a note says so. */
export async function resolveCommit(
  mirror: Mirror,
  ref: string,
  notes: string[] = [],
  { tip, isOldEnd = false }: Meaning = {},
): Promise<string> {
  const commit = await mirror.resolve(ref);
  if (commit && ref === WORKTREE && !(await mirror.uncommitted())) {
    notes.push(`The checkout has no uncommitted changes, so ${WORKTREE} is ${shortName(commit)}.`);
  }
  if (commit) return commit;
  if (!isDate(ref)) {
    throw new InputError(
      `${mirror.repo} has no commit, branch or tag "${ref}". Check the spelling, and fetch it if the clone is shallow.`,
    );
  }
  const dated = await commitAt(mirror, tip ?? (await resolveCommit(mirror, "HEAD")), ref, isOldEnd);
  const about = await git(mirror.gitDir, ["show", "--no-patch", "--format=%cs, %s", dated]);
  notes.push(`${ref} meant commit ${shortName(dated)} (${about.slice(0, 120)}).`);
  return dated;
}

/** An old end's date is one of the new end's branch. */
export async function resolveSpan(
  mirror: Mirror,
  span: Extract<Range, { kind: "span" }>,
  notes: string[] = [],
) {
  const later: string[] = [];
  const newer = await resolveCommit(mirror, span.new ?? "HEAD", later);
  const tip = span.new && span.new !== WORKTREE && !isDate(span.new) ? newer : undefined;
  const old = span.old && (await resolveCommit(mirror, span.old, notes, { tip, isOldEnd: true }));
  notes.push(...later);
  return { old, newer };
}

/** The commits that a span or a list names. */
export async function commitAxis(
  mirror: Mirror,
  range: Exclude<Range, { kind: "pin" }>,
  request: Pick<JobRequest, "kind" | "firstParent" | "fromMergeBase">,
  notes: string[] = [],
): Promise<Axis> {
  const { kind, firstParent, fromMergeBase } = request;
  const axis = { kind: "commit", name: "commit" } as const;
  if (range.kind === "list") {
    const commits = await Promise.all(range.values.map((ref) => resolveCommit(mirror, ref, notes)));
    const candidates = [...new Set(commits)].map(async (id, position, all) => {
      const before = all[position - 1];
      return before ? { id, leftOut: await leftOutBetween(mirror, before, id) } : { id };
    });
    return { ...axis, candidates: await Promise.all(candidates), oldEnd: 0 };
  }
  const { old, newer } = await resolveSpan(mirror, range, notes);
  const isCut = (commits: string[][]) => commits.some(([id]) => id && mirror.shallow.includes(id));
  if (!old) {
    const commits = await list(mirror, firstParent, [newer]);
    return { ...axis, candidates: graphOf(commits), ...(isCut(commits) && { cutOff: SHALLOW }) };
  }

  const bases = records(await git(mirror.gitDir, ["merge-base", "--all", old, newer]).catch(orElse("")));
  const given = `${range.old}..${range.new ?? ""}`;
  if (old === newer) {
    const why = range.new === WORKTREE ? ", since nothing is uncommitted" : "";
    throw new InputError(`Both ends of ${given} are the commit ${shortName(old)}${why}. Widen the range.`);
  }
  if (bases.length === 0)
    throw new InputError(
      `The ends of ${given} have no history in common. ${mirror.shallow.length > 0 ? `That may be because ${SHALLOW}.` : "Check them."}`,
    );
  if (bases.includes(newer) && fromMergeBase) {
    notes.push(
      `The branch went back from ${shortName(old)} to ${shortName(newer)}, so the commits that it lost were searched.`,
    );
    return commitAxis(mirror, { kind: "span", old: newer, new: old }, request, notes);
  }
  if (bases.includes(newer)) {
    throw new InputError(
      `The range ${given} runs backwards. Write it old to new: ${range.new ?? "HEAD"}..${range.old}.`,
    );
  }
  const since = bases.map((base) => `^${base}`);
  const [oldBranch, newBranch] = await Promise.all([
    bases.includes(old) ? [] : list(mirror, firstParent, [old, ...since]),
    list(mirror, firstParent, [newer, ...since]),
  ]);
  if (oldBranch.length + newBranch.length >= MAX_COMMITS) {
    throw new InputError(`${given} has more than ${MAX_COMMITS} commits. Narrow it, or pass --first-parent.`);
  }
  const commits = [...oldBranch, ...newBranch];
  // A commit whose parents are missing would be blamed for all that they did.
  if (isCut(commits)) throw new InputError(`Part of ${given} is missing, because ${SHALLOW}.`);
  const forks = kind === "sweep" ? [] : forksOf(commits, bases);
  const candidates = graphOf([
    ...forks.map((fork) => [fork]),
    ...bases.map((base) => [base, ...forks]),
    ...commits,
  ]);
  return { ...axis, candidates, oldEnd: candidates.findIndex(({ id }) => id === old) };
}

/** The other commits that only one of the two contains. There are none between a parent and its child. */
async function leftOutBetween(mirror: Mirror, from: string, to: string): Promise<string[]> {
  const commits = await list(mirror, false, [`${from}...${to}`]);
  if (commits.some(([id, ...parents]) => id === to && parents.includes(from))) return [];
  return commits.flatMap((commit) => commit.slice(0, 1)).filter((id) => id !== to);
}

/** Each commit followed by its parents, parents first. */
async function list(mirror: Mirror, firstParent: boolean, revisions: string[]): Promise<string[][]> {
  const options = ["--parents", "--topo-order", "--reverse", `--max-count=${MAX_COMMITS}`];
  const argv = ["rev-list", ...options, ...(firstParent ? ["--first-parent"] : []), ...revisions];
  return records(await git(mirror.gitDir, argv)).map((line) => line.split(" ", firstParent ? 2 : undefined));
}

/**
 * The commits from before the range that its side branches left from. Only a trial of one tells whether its
 * branch brought a change in, or inherited it. They stand as parents of the bases, whose ancestors they are.
 */
function forksOf(commits: string[][], bases: string[]): string[] {
  const known = new Set([...bases, ...commits.map(([id]) => id)]);
  return [...new Set(commits.flatMap(([, ...parents]) => parents.filter((parent) => !known.has(parent))))];
}

function graphOf(commits: string[][]): Axis["candidates"] {
  const positions = new Map(commits.map(([id], position) => [id, position]));
  return commits.map(([id = "", ...parents]) => ({
    id,
    parents: parents.flatMap((parent) => positions.get(parent) ?? []),
  }));
}

export async function describeCommit(mirror: Mirror, commit: string): Promise<CommitInfo> {
  const argv = ["show", "--no-patch", "--format=%H%n%P%n%an%n%aI%n%s", "--end-of-options", commit];
  const [hash = "", parents = "", author = "", date = "", subject = ""] = (
    await git(mirror.gitDir, argv)
  ).split("\n");
  return { hash, parents: records(parents, " "), author, date, subject, repo: mirror.repo };
}

/** The tag of a release: `v1.2.3`, `1.2.3`, or either after the package's name, as repositories of several have it. */
export function tagOf(tags: string[], name: string, version: string): string | undefined {
  const numbers = [version, version.replace(/\+.*/, ""), version.replace(/\.0$/, "")];
  const prefixes = [
    `${name}-v`,
    `${name}-`,
    `${name}/v`,
    `${name}_`,
    `${name}@`,
    "v",
    "",
    "release-",
    "release/",
    "rel-",
  ];
  const spellings = numbers.flatMap((number) => prefixes.map((prefix) => `${prefix}${number}`.toLowerCase()));
  const byLowerCase = new Map(tags.map((tag) => [tag.toLowerCase(), tag]));
  return spellings.map((spelling) => byLowerCase.get(spelling)).find(Boolean);
}
