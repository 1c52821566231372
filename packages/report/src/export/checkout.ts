// The lines that bring a side's commit, with what the job laid over it.
import { attachedFile, InputError, type Job, required, type Selection, WORKTREE } from "@cubisect/model";
import { quote } from "shlex";
import { sidesOfJob } from "./sides.ts";
import type { Subject } from "./subject.ts";

export const EXPORTED_REPOSITORY = "repository.git";

/** The commits that an export's scripts check out, each by the tag that it has in the export's own repository. */
export function commitsToCopy(job: Job): Record<string, string> {
  const { old, new: newer } = sidesOfJob(job);
  const commits = [old?.selection, newer.selection].flatMap((selection) =>
    selection ? commitsIn(selection) : [],
  );
  return Object.fromEntries(commits.map((commit) => [tagOf(commit), commit]));
}

function commitsIn({ commit, taken = [] }: Selection): string[] {
  return commit ? [commit, ...taken.map((one) => one.commit)] : [];
}

function tagOf(commit: string): string {
  return commit === WORKTREE ? WORKTREE : `commit-${commit.slice(0, 12)}`;
}

export function checkoutLines(subject: Subject, hasRepository: boolean): string[] {
  const { selection, observation, request } = subject;
  const { repo, commit, taken = [] } = selection;
  if (!repo || !commit) return [];
  if (commit === WORKTREE && !hasRepository)
    throw new InputError(
      `The uncommitted changes of ${WORKTREE} are not at hand, so they cannot be exported.`,
    );
  const copy = `$here/${EXPORTED_REPOSITORY}`;
  const isOnServer = /^\w+:\/\/[^/]|^[\w.-]+@/.test(repo);
  const applied = (observation.patches ?? []).flatMap(({ name, applied }, at) => {
    const file = `"$here/${patchPath(at)}"`;
    const hasPrefix = /^(--- a|\+\+\+ b|diff --git "?a)\//m.test(
      new TextDecoder().decode(patchBytes(request, name)),
    );
    const apply = "git apply --whitespace=nowarn";
    return applied ? [hasPrefix ? `${apply} ${file}` : `${apply} -p0 ${file} || ${apply} ${file}`] : [];
  });
  return [
    ...(commit === WORKTREE
      ? [`repo=${copy}`]
      : [
          `repo=${quote(repo)}`,
          ...(hasRepository ? [`[ -e "$repo" ] || repo=${copy}`] : []),
          "repo=${REPRO_REPO:-$repo}",
        ]),
    'rm -rf "$work/checkout"',
    `git init --quiet${commit.length === 64 ? " --object-format=sha256" : ""} "$work/checkout"`,
    'cd "$work/checkout"',
    'git remote add origin "$repo"',
    `git fetch --quiet --tags --update-shallow${isOnServer ? " --filter=blob:none" : ""} origin ${commitsIn(selection).map(quote).join(" ")}`,
    `git checkout --quiet --detach ${quote(commit)}`,
    // Git refuses a submodule from a folder unless it is told otherwise.
    `git${isOnServer ? "" : " -c protocol.file.allow=always"} submodule --quiet update --init --recursive`,
    ...taken.map(
      (one) => `git --literal-pathspecs checkout --quiet ${quote(one.commit)} -- ${quote(one.path)}`,
    ),
    ...applied,
  ];
}

export function patchPath(position: number): string {
  return `input/${position + 1}.patch`;
}

/** A patch whose own headers end in CRLF was changed by an editor or a browser, and is changed back. */
export function patchBytes(request: Subject["request"], name: string): Uint8Array {
  const bytes = required(attachedFile(request, name), "A patch");
  const text = new TextDecoder().decode(bytes);
  const isIntact = bytes[0] !== 0xef && text.endsWith("\n") && !/^\+\+\+ .*\r\n/m.test(text);
  if (isIntact) return bytes;
  return new TextEncoder().encode(text.replaceAll("\r\n", "\n").replace(/(?<!\n)$/, "\n"));
}
