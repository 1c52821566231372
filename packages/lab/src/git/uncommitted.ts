import { rm } from "node:fs/promises";
import { InputError, listed, WORKTREE } from "@cubisect/model";
import { runOnHost } from "../disk.ts";
import { git, machineErrorIn, records } from "./plumbing.ts";

/** With these, git writes nothing into the user's git folder, and starts no hook. */
const READ_ONLY = [
  "core.splitIndex=false",
  "core.fsmonitor=false",
  "core.hooksPath=/dev/null",
  "core.safecrlf=false",
].flatMap((setting) => ["-c", setting]);
/** Git LFS would put a changed file into the user's own store. */
const WITHOUT_LFS = ["clean=", "process=", "required=false"].flatMap((setting) => [
  "-c",
  `filter.lfs.${setting}`,
]);

/** A line of `git status --porcelain=v2`: a changed, an unmerged or a new path. */
const STATUS = /^(?:1 \S+ (?<submodule>\S+)(?: \S+){5}|u(?: \S+){9}|\?) (?<path>.*)$/s;

export interface Checkout {
  /** The user's work tree, or a folder within it. */
  folder: string;
  head: string;
  /** The mirror, which holds `head` and gets the new objects. */
  gitDir: string;
}

/**
 * Makes a commit on top of HEAD, in the mirror, of the files as they are in the user's work tree: staged or not,
 * and new ones that are not ignored. Gives nothing if none differs. `index` is a free path.
 */
export async function commitUncommitted(
  { folder, head, gitDir }: Checkout,
  index: string,
): Promise<string | undefined> {
  const top = await userGit(folder, ["rev-parse", "--show-toplevel"]);
  const status = [
    "status",
    "--porcelain=v2",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=none",
  ];
  const entries = records(await userGit(top, status), "\0").map((line) => ({ ...STATUS.exec(line)?.groups }));
  const dirty = entries.flatMap(({ submodule, path }) => (path && submodule?.match(/^S.M/) ? [path] : []));
  if (dirty.length > 0) {
    throw new InputError(
      `${WORKTREE} cannot hold the uncommitted changes within the submodule ${listed(dirty)}. Commit them there first.`,
    );
  }
  // A path that ends with a slash is a repository of its own.
  const paths = entries.flatMap(({ path }) => (path && !path.endsWith("/") ? [`${path}\0`] : []));
  if (paths.length === 0) return undefined;

  await git(gitDir, ["read-tree", head], { index });
  // The user's own settings say how a file is stored, as they would for `git add`.
  const update = [...WITHOUT_LFS, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
  await userGit(
    top,
    update,
    { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: `${gitDir}/objects` },
    paths.join(""),
  );
  const tree = await git(gitDir, ["write-tree", "--missing-ok"], { index });
  await rm(index);
  if (tree === (await git(gitDir, ["rev-parse", `${head}^{tree}`]))) return undefined;

  // The same files give the same commit for a whole day, so a repeated job finds its builds.
  const today = Math.floor(Date.now() / 86_400_000) * 86_400;
  const who = `not committed <> ${today} +0000`;
  const input = `tree ${tree}\nparent ${head}\nauthor ${who}\ncommitter ${who}\n\nUncommitted changes\n`;
  return git(gitDir, ["hash-object", "-t", "commit", "-w", "--stdin"], { input });
}

async function userGit(cwd: string, argv: string[], env = {}, input = ""): Promise<string> {
  const options = { cwd, env: { ...process.env, GIT_OPTIONAL_LOCKS: "0", ...env }, maxBuffer: 2 ** 28 };
  const running = runOnHost("git", [...READ_ONLY, ...argv], options);
  running.child.stdin?.on("error", () => undefined).end(input);
  const { stdout } = await running.catch((error: Error) => {
    const reason = /^(?:error|fatal): (.+)/m.exec(error.message)?.[1] ?? error.message;
    throw machineErrorIn(reason) ?? new InputError(`${WORKTREE} could not be read from ${cwd}: ${reason}`);
  });
  return stdout.replace(/\n$/, "");
}
