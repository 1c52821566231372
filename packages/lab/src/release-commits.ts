import {
  InputError,
  type JobRequest,
  type Lab,
  parsePackage,
  required,
  type Selection,
  withoutBuildString,
} from "@cubisect/model";
import { touchingPaths, withoutSkipped } from "./git/choice.ts";
import { commitAxis, tagOf } from "./git/history.ts";
import type { Repositories } from "./git/repositories.ts";
import type { Layer } from "./layer.ts";
import { projectLibraries } from "./sources/toolkit/project.ts";
import { StepFailed } from "./steps/failure.ts";

interface Means {
  repositories: Repositories;
  /** Whether a plain checkout can take the place of the package, with no `--setup` to build it. */
  usesCheckout: boolean;
  /** Whether its source can keep the older release's dependencies for the commits. */
  holdsDependencies?: boolean;
  /** An installed package says where its repository is. */
  install(selection: Selection): Promise<Layer>;
}

/** From two releases of a package to the commits between their tags. */
export async function commitsBetween(
  packageId: string,
  sides: { from: Selection; to: Selection },
  request: JobRequest,
  { repositories, usesCheckout, holdsDependencies, install }: Means,
): ReturnType<Lab["commitsBetween"]> {
  const releaseOf = (side: Selection) => required(side.packages?.[packageId], `The release of ${packageId}`);
  const [from, to] = [releaseOf(sides.from), releaseOf(sides.to)];
  const { [packageId]: _, ...packages } = sides.to.packages ?? {};
  if (request.commits)
    return { reason: "--repo is taken by --commits, so the package's own commits were not searched." };
  if (!usesCheckout && !request.repo) {
    return { reason: `To search the commits of ${packageId}, pass --repo, and --setup to build them.` };
  }
  try {
    const repo = request.repo ?? (await install(sides.to)).repositories[packageId];
    if (!repo) return { reason: `${packageId} names no repository. Pass --repo to search its commits.` };
    const mirror = await repositories.mirror(repo);
    const tags = await mirror.tags();
    const [old, newer] = [from, to].map((version) =>
      tagOf(tags, parsePackage(packageId).name, withoutBuildString(version)),
    );
    if (!old || !newer)
      return { reason: `${repo} has no tag for ${old ? to : from}, so its commits were not searched.` };
    const range = { kind: "span", old: `refs/tags/${old}`, new: `refs/tags/${newer}` } as const;
    const all = await withoutSkipped(mirror, await commitAxis(mirror, range, request), request.skip, []);
    const axis = await touchingPaths(mirror, all, request, []);
    const libraries = await projectLibraries(
      request,
      sides.to,
      mirror,
      axis.candidates.map(({ id }) => id),
    );
    const preferred = holdsDependencies ? dependenciesIn(await install(sides.from), packageId) : undefined;
    return {
      axis,
      pins: {
        ...sides.to,
        packages,
        repo,
        commitOf: packageId,
        ...(libraries && { libraries }),
        ...(preferred && { preferred }),
      },
    };
  } catch (error) {
    if (error instanceof InputError || error instanceof StepFailed)
      return { reason: `The commits were not searched. ${error.message}` };
    throw error;
  }
}

function dependenciesIn({ versions }: Layer, packageId: string): Record<string, string> {
  const prefix = `${parsePackage(packageId).ecosystem}:`;
  return Object.fromEntries(
    Object.entries(versions).filter(([id]) => id.startsWith(prefix) && id !== packageId),
  );
}
