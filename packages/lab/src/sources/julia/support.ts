import { type Axis, type Plan, parsePackage } from "@cubisect/model";
import type { MirrorOf } from "../../git/mirror.ts";
import { git } from "../../git/plumbing.ts";
import { compareVersions, minorOf } from "../conda/versions.ts";
import type { Requirement, RequirementsOf } from "../source.ts";
import { isCompatible, meets } from "./bounds.ts";
import { readPackage } from "./project.ts";
import { Registry } from "./registry.ts";

/** Before each release of CUDA.jl, the newest Julia that its own CI tests. Its bounds allow every later one. */
const NEWEST_JULIA: [release: string, julia: string][] = [
  ["5.0", "1.9"],
  ["5.3", "1.10"],
  ["5.9.1", "1.11"],
  ["5.10", "1.12"],
];

function isTestedWith(name: string, release: string | undefined, julia: string): boolean {
  const newest =
    name === "CUDA" && release && NEWEST_JULIA.find(([before]) => compareVersions(release, before) < 0)?.[1];
  return !newest || compareVersions(minorOf(julia), newest) <= 0;
}

/** A range that is open towards the past may hold anything, so only its new end counts. */
const candidatesOf = ({ candidates, oldEnd }: Axis) => candidates.slice(oldEnd ?? -1).map(({ id }) => id);

/** What the releases of a plan, and the ends of its commits, require of Julia. */
export const juliaRequirements: RequirementsOf = async (plan, where, lookups, mirrorOf) => {
  const releases = [
    ...Object.entries(plan.pins.packages ?? {}),
    ...plan.axes
      .filter(({ kind }) => kind === "package")
      .flatMap((axis) => candidatesOf(axis).map((id): [string, string] => [axis.name, id])),
  ];
  const requirements = await ofCommits(plan, mirrorOf);
  for (const [id, release] of releases) {
    const { ecosystem, name } = parsePackage(id);
    if (ecosystem !== "julia") continue;
    const bounds = await (await Registry.open(where, lookups)).bounds(name, release);
    requirements.push({
      of: `${name} ${release}`,
      accepts: (julia) => meets(julia, bounds.julia) && isTestedWith(name, release, julia),
    });
  }
  return requirements;
};

async function ofCommits({ axes, pins }: Plan, mirrorOf: MirrorOf): Promise<Requirement[]> {
  if (!pins.repo) return [];
  const commits = axes.filter(({ kind }) => kind === "commit").flatMap(candidatesOf);
  const { gitDir } = await mirrorOf(pins.repo);
  const requirements: Requirement[] = [];
  for (const commit of new Set(
    [pins.commit, commits[0], commits.at(-1)].filter((one) => one !== undefined),
  )) {
    const text = await git(gitDir, ["cat-file", "blob", `${commit}:Project.toml`]).catch(() => "");
    const project = readPackage(text);
    if (!project) continue;
    const { name, version, compat } = project;
    requirements.push({
      of: `${name} at ${commit.slice(0, 8)}`,
      accepts: (julia) =>
        (!compat.julia || isCompatible(julia.replace(/-.*/, ""), compat.julia)) &&
        isTestedWith(name, version, julia),
    });
  }
  return requirements;
}
