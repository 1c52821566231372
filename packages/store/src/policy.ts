import {
  isImageListed,
  type JobRequest,
  namesWorkTree,
  parseImage,
  parseRange,
  valuesOf,
} from "@cubisect/model";
import { HttpError } from "./http-error.ts";
import type { Policy } from "./settings.ts";

const NO_WORKTREE_ON_SERVICE =
  "cannot see the uncommitted changes that WORKTREE names. Commit and push them, or run the job without --server.";

/** Throws unless the operator allows all that a request asks for. */
export function enforcePolicy(request: JobRequest, policy: Policy): void {
  const { repo, registry, toolkit, setup } = request;
  if (namesWorkTree(request.commits)) refuse(NO_WORKTREE_ON_SERVICE);
  if (repo) requireListed(repo, policy.repos, "clone", "CUBISECT_REPOS");
  if (registry) enforceRegistryPolicy(registry, policy);
  for (const folder of toolkitFolders(toolkit)) {
    requireListed(folder, policy.toolkits, "use the toolkit in", "CUBISECT_TOOLKITS");
  }
  if (request.data) requireListed(request.data, policy.mounts, "show the folder", "CUBISECT_MOUNTS");
  const image = request.image && parseImage(request.image);
  if (image && !isImageListed(image, policy.images)) {
    refuse(`may not pull ${image.name}. Its operator can add it to CUBISECT_IMAGES.`);
  }
  if (setup && !policy.allowSetup) {
    refuse("does not run --setup, which has a network. Its operator can set CUBISECT_ALLOW_SETUP=1.");
  }
  enforceLimits(request, policy);
}

/** The options need not have been checked yet, so that the service's limit is told before the higher one of the schema. */
export function enforceLimits(
  { maxTrials, timeout, buildTimeout }: Record<string, unknown>,
  policy: Policy,
): void {
  if (Number(maxTrials) > policy.maxTrials) {
    refuse(`allows a job ${policy.maxTrials} trials. Lower --max-trials.`);
  }
  if ([timeout, buildTimeout].some((seconds) => Number(seconds) > policy.maxTimeout)) {
    refuse(`allows a run or build ${policy.maxTimeout} seconds. Lower --timeout or --build-timeout.`);
  }
}

export function enforceRegistryPolicy(registry: string, policy: Policy): void {
  requireListed(registry, policy.registries, "use the registry", "CUBISECT_REGISTRIES");
}

function requireListed(place: string, listed: string[], action: string, setting: string): void {
  if (!isListed(place, listed)) refuse(`may not ${action} ${place}. Its operator can add it to ${setting}.`);
}

function refuse(reason: string): never {
  throw new HttpError(403, `This service ${reason}`);
}

/** The values of `--toolkit` that could be read as folders: all that do not look like a version. */
function toolkitFolders(toolkit: string | undefined): string[] {
  if (!toolkit) return [];
  return valuesOf(parseRange(toolkit)).filter((value) => !/^\w[\w.+-]*$/.test(value));
}

/** Whether a URL or folder is one of those listed, or lies under one. */
export function isListed(place: string, listed: string[]): boolean {
  const wanted = canonical(place);
  return listed.map(canonical).some((prefix) => {
    if (wanted === undefined || prefix === undefined) return false;
    return wanted === prefix || wanted.startsWith(prefix.endsWith(":") ? prefix : `${prefix}/`);
  });
}

/** Normalizes a URL or path. Returns undefined for one that git or a server could resolve to somewhere else. */
function canonical(place: string): string | undefined {
  const plain = place.replace(/^file:\/\/(?=\/)/, "");
  const isFolder = plain.startsWith("/");
  const climbs = plain.split(/[/:]/).some((part) => part === ".." || part === ".");
  const escapes = plain === place && isFolder ? /\p{Cc}/u : /[\p{Cc}%\\?#]/u;
  if (climbs || escapes.test(plain) || !(isFolder || plain.includes(":"))) return undefined;
  return (
    plain
      .replace(/^\w+:\/\/[^/]*/, (origin) => origin.toLowerCase())
      // GitHub ignores case, and people type NVIDIA both ways.
      .replace(/^https:\/\/github\.com\/.*/, (url) => url.toLowerCase())
      .replace(/\/+$/, "")
      .replace(/\/?\.git$/, "")
  );
}
