import { existsSync } from "node:fs";
import { join } from "node:path";
import { listed, parsePackage } from "@cubisect/model";
import type { Lookups } from "../../cache/lookups.ts";
import { digestOf } from "../../digest.ts";
import type { Contents } from "../../layer.ts";
import { requirementOf } from "../../lockfiles/lockfile.ts";
import { StepFailed } from "../../steps/failure.ts";
import type { Executor } from "../../steps/step.ts";
import type { Source } from "../source.ts";
import { searchVersions } from "./micromamba.ts";
import { installPrefix, type Packages } from "./prefix.ts";
import { lackingIn, meets, nameInSpec, withoutBuild } from "./specs.ts";
import { CUDA_TARGET } from "./target.ts";
import { compareVersions, isPreRelease } from "./versions.ts";

/** Packages of headers that the toolkit has a copy of too. */
const REPLACE_TOOLKIT_HEADERS = ["cccl"];

// From 3.1, CCCL's headers are one folder further down.
const HEADERS = ["include/cccl", "include", `${CUDA_TARGET}/include/cccl`, `${CUDA_TARGET}/include`];
const LIBRARIES = ["lib", `${CUDA_TARGET}/lib`];

/** Builds for CUDA 12 run on the most drivers, those for CUDA 13 included. */
const CUDA_WITHOUT_GPU = "12.9";

export const conda: Source = {
  async releases(name, lookups) {
    const lower = name.toLowerCase();
    const list = () => searchVersions(lookups.home, lower);
    const versions = await lookups.download(`the versions of conda:${lower}`, list);
    return versions.map((version) => ({
      version,
      withheld: isPreRelease(version),
      nightly: /dev/i.test(version),
    }));
  },

  compare: compareVersions,

  lock: { lackingIn },

  async install({ packages, locked = [], spec }, { needs }, executor, lookups) {
    const given = spec.package.map(parsePackage);
    const named = Object.entries(packages).map(([name, version]) => {
      const build = given.find(({ id }) => id === `conda:${name}`)?.build;
      return `${name}==${version}${build ? `=${build}` : ""}`;
    });
    const saved = locked.map(requirementOf);
    const others = [
      ...new Set([...saved, ...needs.filter((one) => !saved.map(nameInSpec).includes(nameInSpec(one)))]),
    ]
      .sort()
      .filter((one) => !named.map(nameInSpec).includes(nameInSpec(one)));
    if (named.length + others.length === 0) return undefined;

    // Offline, the packages at hand are those of the machine that filled the home, so its choice stands.
    const cuda = await lookups.remember(
      "the CUDA version that conda solves for",
      async () => process.env.CONDA_OVERRIDE_CUDA ?? spec.driverCuda ?? CUDA_WITHOUT_GPU,
    );
    const { prefix, notes } = await installPackages(named, others, cuda, executor, lookups);
    const { path } = prefix;
    const present = (parts: string[]) =>
      parts.filter((part) => prefix.facts.includes(part)).map((part) => `${path}/${part}`);
    const [hostCompiler] = present(["bin/g++"]);
    const byId = (names: string[], pick: (name: string) => string | undefined) =>
      Object.fromEntries(
        names.flatMap((name): [string, string][] => {
          const value = pick(name);
          return value ? [[`conda:${name}`, value]] : [];
        }),
      );
    return {
      inputs: { [path]: prefix.input },
      programs: present(["bin"]),
      headers: present(HEADERS),
      libraries: present(LIBRARIES),
      env: {
        CONDA_PREFIX: path,
        CMAKE_PREFIX_PATH: path,
        ...(hostCompiler && { CXX: hostCompiler }),
        // CuPy's activation script would set this, but none is run.
        ...("cupy-core" in prefix.packages &&
          !spec.selection.toolkit && { CUDA_PATH: `${path}/${CUDA_TARGET}` }),
      },
      notes,
      versions: byId(Object.keys(prefix.packages), (name) => prefix.packages[name]?.version),
      contents: locked.length > 0 ? contentsOf(prefix.packages) : {},
      repositories: byId(Object.keys(packages), (name) => prefix.packages[name.toLowerCase()]?.repository),
      replacesHeaders: byId(REPLACE_TOOLKIT_HEADERS, (name) => (name in packages ? path : undefined)),
    };
  },
};

function contentsOf(packages: Packages): Contents {
  const entries = Object.entries(packages).map(([name, { version, build, depends, constrains }]) => {
    const requires = [...depends, ...constrains].map((spec) => ({
      id: `conda:${nameInSpec(spec)}`,
      accepts: (pin: string) => meets(pin, spec),
      isOptional: !depends.includes(spec),
    }));
    return [`conda:${name}`, { pin: `${version}=${build}`, requires }];
  });
  return Object.fromEntries(entries);
}

/** A saved environment often names another channel's builds. Of `others`, conda-forge's are then taken. */
async function installPackages(
  named: string[],
  others: string[],
  cuda: string,
  executor: Executor,
  lookups: Lookups,
) {
  const look = (prefix: string) =>
    ["bin", "bin/g++", ...HEADERS, ...LIBRARIES].filter((part) => existsSync(join(prefix, part)));
  const about = `the builds that conda-forge lacks (${digestOf(others)})`;
  const title = listed([...named, ...others], 3).replaceAll("==", " ");
  for (let lacking = lookups.recall<string[]>(about) ?? []; ; ) {
    const loosened = others.map((one) => (lacking.includes(nameInSpec(one)) ? withoutBuild(one) : one));
    const wanted = { title, name: "packages", specs: [...named, ...loosened].sort(), cuda };
    try {
      const prefix = await installPrefix(wanted, look, executor, lookups.home);
      const note = "Where conda-forge lacks the very build that was named, another of that version was used.";
      return { prefix, notes: lacking.length > 0 ? [note] : [] };
    } catch (error) {
      const missed = error instanceof StepFailed && error.executed ? lackingIn(error.executed.stderr) : [];
      const more = loosened.filter((one) => missed.includes(nameInSpec(one)) && withoutBuild(one) !== one);
      if (more.length === 0) throw error;
      lacking = lookups.save(about, [...lacking, ...more.map(nameInSpec)]);
    }
  }
}
