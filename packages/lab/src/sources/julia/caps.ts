import type { Files } from "@cubisect/model";
import { stringify } from "smol-toml";
import { compareVersions } from "../conda/versions.ts";
import { cappedVersions } from "./bounds.ts";
import { localPackages, readPackage } from "./project.ts";
import type { Registry } from "./registry.ts";

/**
 * A checkout's manifests as Pkg is shown them: each package within the registry's caps for the releases around
 * its version, and with no bounds on the `forced` dependencies.
 */
export async function withCaps(manifests: Files, forced: string[], registry: Registry): Promise<Files> {
  const capped = { ...manifests };
  const local = localPackages(manifests, "").map(({ name }) => name);
  for (const [file, text] of Object.entries(manifests)) {
    const project = file.endsWith("Project.toml") && readPackage(text);
    if (!project) continue;
    const { name, version, deps, weakdeps } = project;
    const released = await versionsOf(name, registry);
    const around = version
      ? [
          released.findLast((release) => compareVersions(release, version) <= 0),
          released.find((release) => compareVersions(release, version) > 0),
        ].filter((release) => release !== undefined)
      : [];
    const bounds = await Promise.all(around.map((release) => registry.bounds(name, release)));
    const compat = { ...project.compat };
    for (const dependency of Object.keys({ ...deps, ...weakdeps })) {
      if (local.includes(dependency)) continue;
      const ranges = bounds.map((one) => one[dependency]).filter((one) => one !== undefined);
      const kept = cappedVersions(compat[dependency], await versionsOf(dependency, registry), ranges);
      if (kept) compat[dependency] = kept.map((one) => `=${one}`).join(", ");
    }
    for (const dependency of forced) delete compat[dependency];
    capped[file] = stringify({ ...project, compat });
  }
  return capped;
}

/** Old to new, without the numbers of builds. */
async function versionsOf(name: string, registry: Registry): Promise<string[]> {
  const releases = (await registry.releases(name)).filter(({ withheld }) => !withheld);
  return [...new Set(releases.map(({ version }) => version.replace(/\+.*/, "")))].sort(compareVersions);
}
