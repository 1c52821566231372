import { type Gpu, type JobRequest, parsePackage } from "@cubisect/model";
import { openRunner } from "@cubisect/runner";
import { Cache } from "./cache/cache.ts";
import { Lookups } from "./cache/lookups.ts";
import { type JobLab, openLab } from "./job-lab.ts";
import { BUILT_IN } from "./registries.ts";
import type { Settings } from "./settings.ts";
import { Slots } from "./slots.ts";
import { releasesOf } from "./sources/releases.ts";
import { toolkitReleases } from "./sources/toolkit/choice.ts";
import { Gpus } from "./steps/gpus.ts";

/** One machine's means of testing. A process has one, and its jobs' labs share the cores, GPUs and caches. */
export interface Workshop {
  /** How many trials it can keep busy. */
  readonly parallel: number;
  gpus(): (Gpu & { healthy: boolean })[];
  /**
   * Jobs share compiler and JIT caches only if they have the same `owner`. Default: the user of this home.
   * `hosts` is the service's CUBISECT_HOSTS, which holds unless this machine has its own.
   */
  lab(request: JobRequest, owner?: string, hosts?: string[]): JobLab;
  versions(source: string, registry?: string): Promise<string[]>;
  close(): Promise<void>;
}

export async function openWorkshop(settings: Settings, registries = BUILT_IN): Promise<Workshop> {
  const runner = await openRunner(settings);
  const cache = new Cache(settings.home, settings.cacheBytes);
  const gpus = new Gpus(runner);
  const machine = { settings, runner, cache, cores: new Slots(settings.cores) };
  return {
    parallel: settings.cores + runner.gpus.length,
    gpus: () => gpus.list(),
    lab: (request, owner = "", hosts) => {
      const fenced = { ...machine, settings: { ...settings, hosts: settings.hosts ?? hosts } };
      return openLab({ request, owner }, fenced, gpus, registries);
    },
    versions: (source, registry) => listVersions(settings.home, source, registry, registries),
    async close() {
      await runner.close();
      await cache.close();
    },
  };
}

/** The releases of `toolkit`, or of a package such as `conda:cccl`, old to new. */
export async function listVersions(
  home: string,
  source: string,
  registry?: string,
  { sources } = BUILT_IN,
): Promise<string[]> {
  const lookups = new Lookups(home, false);
  const releases =
    source === "toolkit"
      ? toolkitReleases(lookups)
      : releasesOf(parsePackage(source), sources, lookups, registry);
  return (await releases).versions;
}
