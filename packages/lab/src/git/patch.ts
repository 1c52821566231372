import type { Selection } from "@cubisect/model";
import { StepFailed } from "../steps/failure.ts";
import type { FileChange } from "./hunks.ts";
import { GitError, git, gitBytes } from "./plumbing.ts";

type Patch = NonNullable<Selection["patch"]> & { changes: FileChange[] };

/** The tree of a commit with some hunks applied, or reverted. `index` is a file that it may use. */
export async function patchedTree(
  gitDir: string,
  commit: string,
  patch: Patch,
  index: string,
): Promise<string> {
  const { from, to, hunks, revert, changes } = patch;
  const applies = (id: number) => hunks.includes(id) !== revert;

  await git(gitDir, ["read-tree", from], { index });
  const entries = await Promise.all(changes.map((change) => entryOf(gitDir, change, applies)));
  await git(gitDir, ["update-index", "-z", "--index-info"], { index, input: entries.join("") });
  const tree = await git(gitDir, ["write-tree", "--missing-ok"], { index });
  const origin = revert ? to : from;
  if (commit === origin) return tree;

  const input = await gitBytes(gitDir, ["diff-tree", "--patch", "--binary", origin, tree]);
  await git(gitDir, ["read-tree", commit], { index });
  await git(gitDir, ["apply", "--cached", "-C1", "--whitespace=nowarn"], { index, input }).catch((error) => {
    if (!(error instanceof GitError)) throw error;
    throw new StepFailed("install", "The lines have changed since, so the hunks no longer apply.");
  });
  return git(gitDir, ["write-tree", "--missing-ok"], { index });
}

/** A file's line for the index, where some of its hunks apply. Splicing by position cannot misplace one. */
async function entryOf(
  gitDir: string,
  change: FileChange,
  applies: (id: number) => boolean,
): Promise<string> {
  const chosen = change.hunks.filter(({ id }) => applies(id));
  if (chosen.length === 0) return "";
  if (chosen.length === change.hunks.length)
    return `${change.new.mode} ${change.new.object}\t${change.path}\0`;

  // Latin-1 maps every byte to itself.
  const linesOf = async (object: string) =>
    (await gitBytes(gitDir, ["cat-file", "blob", object])).toString("latin1").split(/(?<=\n)/);
  const [before, after] = await Promise.all([linesOf(change.old.object), linesOf(change.new.object)]);
  let text = "";
  let next = 0;
  for (const { old, new: newer } of chosen.flatMap(({ spans }) => spans ?? [])) {
    text +=
      before.slice(next, old.start).join("") + after.slice(newer.start, newer.start + newer.count).join("");
    next = old.start + old.count;
  }
  const input = Buffer.from(text + before.slice(next).join(""), "latin1");
  const object = await git(gitDir, ["hash-object", "-w", "--no-filters", "--stdin"], { input });
  return `${change.old.mode} ${object}\t${change.path}\0`;
}
