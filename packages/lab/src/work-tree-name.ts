import { type JobRequest, type Lab, namesWorkTree, WORKTREE } from "@cubisect/model";
import type { MirrorOf } from "./git/mirror.ts";

/**
 * Within the lab, uncommitted changes are a commit like any other, and its hash keys their builds. That hash means
 * nothing to the user, so everything that leaves the lab has `WORKTREE` in its place.
 */
export function withWorkTreeNamed<Inner extends Lab>(
  lab: Inner,
  { repo, commits }: Pick<JobRequest, "repo" | "commits">,
  mirrorOf: MirrorOf,
): Inner {
  if (!repo || !namesWorkTree(commits)) return lab;
  return new Proxy(lab, {
    get(target, name) {
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== "function" || name === "close" || name === "workTree") return member;
      return async (...given: unknown[]) => {
        const hash = await (await mirrorOf(repo)).uncommitted();
        if (!hash) return member.apply(target, given);
        return replaced(await member.apply(target, replaced(given, WORKTREE, hash)), hash, WORKTREE);
      };
    },
  });
}

/** Goes through JSON, and leaves any other object as it is. */
function replaced(value: unknown, from: string, to: string): unknown {
  if (Array.isArray(value)) return value.map((item) => replaced(item, from, to));
  if (value instanceof Object && value.constructor === Object) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replaced(item, from, to)]));
  }
  return value === from ? to : value;
}
