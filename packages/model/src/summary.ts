import type { JobRequest } from "./request.ts";
import type { Change, Verdict } from "./verdict.ts";

/** What a job varies, in a few words for a list: `toolkit 12.0..13.2`. */
export function axisTitleOf(request: JobRequest): string {
  const given = versionsOf(request);
  const varying = given.filter((axis) => /\.\.|,/.test(axis));
  return (varying.length > 0 ? varying : given).join(" × ");
}

/** Each range and pin of a job, with what it is of. */
export function versionsOf(request: JobRequest): string[] {
  const { toolkit, repo, commits, image, lockfiles } = request;
  const repoName = repo?.replace(/(\/?\.git)?\/*$/, "").replace(/.*\//s, "");
  return [
    ...(commits ? [`${repoName} ${commits}`] : []),
    ...request.package.map((spec) => spec.replace("@", " ")),
    ...(image ? [`image ${image}`] : []),
    ...(lockfiles ? [`lockfiles ${lockfiles}`] : []),
    ...(toolkit ? [`toolkit ${toolkit}`] : []),
  ];
}

/** The change that gives the verdict its kind. */
export function mainChangeOf({ kind, changes }: Verdict): Change | undefined {
  return changes.findLast((change) => change.kind === kind);
}

/** The main change's commit, or else its release, if it has only one suspect. */
export function culpritOf(verdict: Verdict): string | undefined {
  const change = mainChangeOf(verdict);
  return change?.commit ?? (change?.suspects.length === 1 ? change.to : undefined);
}
