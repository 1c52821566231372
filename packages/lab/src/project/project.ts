import type { JobRequest } from "@cubisect/model";
import type { Lookups } from "../cache/lookups.ts";
import type { Repositories } from "../git/repositories.ts";
import type { Scope } from "../scope.ts";
import type { OwnedRequest } from "../spec.ts";
import type { Machine } from "../steps/executor.ts";
import type { Host } from "../steps/host.ts";
import { BuiltCommits } from "./built-commits.ts";
import { Ccache } from "./ccache.ts";
import { OwnBuild } from "./own-build.ts";
import { BuildTrees } from "./trees.ts";

/** What all of one job's trials of a project share. */
export interface Project {
  request: Pick<JobRequest, "files" | "setup" | "build" | "run" | "test">;
  trees: BuildTrees;
  built: BuiltCommits;
  ccache: Ccache;
  /** Set with `--build`. */
  ownBuild: OwnBuild | undefined;
  host: Pick<Host, "which" | "stamp">;
  cores: number;
  /** The share of the cores that its latest build and run kept busy. */
  load: number;
}

export function openProject(
  owned: OwnedRequest,
  { cache, settings }: Machine,
  { host, repositories, lookups }: { host: Host; repositories: Repositories; lookups: Lookups },
  job: Scope,
): Project {
  const { files, setup, build, run, test } = owned.request;
  return {
    request: { files, setup, build, run, test },
    trees: new BuildTrees(cache, settings.cacheBytes, repositories, job),
    built: new BuiltCommits(owned, lookups, cache),
    ccache: new Ccache(owned, settings),
    ownBuild: build === undefined ? undefined : new OwnBuild(build),
    host,
    cores: settings.cores,
    load: 1,
  };
}
