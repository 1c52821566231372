import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Source } from "../source.ts";
import { searchVersions } from "./micromamba.ts";
import { installPrefix } from "./prefix.ts";
import { CUDA_TARGET } from "./target.ts";
import { compareVersions, isPreRelease } from "./versions.ts";

/** Packages of headers that the toolkit has a copy of too. */
const REPLACE_TOOLKIT_HEADERS = ["cccl"];

// From 3.1, CCCL's headers are one folder further down.
const HEADERS = ["include/cccl", "include", `${CUDA_TARGET}/include/cccl`, `${CUDA_TARGET}/include`];
const LIBRARIES = ["lib", `${CUDA_TARGET}/lib`];

export const conda: Source = {
  async releases(name, lookups) {
    const lower = name.toLowerCase();
    const list = () => searchVersions(lookups.home, lower);
    const versions = await lookups.download(`the versions of conda:${lower}`, list);
    return versions.map((version) => ({ version, withheld: isPreRelease(version) }));
  },

  compare: compareVersions,

  async install({ packages }, { needs }, executor, { home }) {
    const named = Object.entries(packages).map(([name, version]) => `${name}==${version}`);
    const specs = [...named.sort(), ...needs.filter((name) => !(name in packages))];
    if (specs.length === 0) return undefined;

    const title = specs.join(", ").replaceAll("==", " ");
    const look = (prefix: string) =>
      ["bin", "bin/g++", ...HEADERS, ...LIBRARIES].filter((part) => existsSync(join(prefix, part)));
    const prefix = await installPrefix({ title, name: "packages", specs }, look, executor, home);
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
      env: { CONDA_PREFIX: path, CMAKE_PREFIX_PATH: path, ...(hostCompiler && { CXX: hostCompiler }) },
      versions: byId(Object.keys(prefix.packages), (name) => prefix.packages[name]?.version),
      repositories: byId(Object.keys(packages), (name) => prefix.packages[name.toLowerCase()]?.repository),
      replacesHeaders: byId(REPLACE_TOOLKIT_HEADERS, (name) => (name in packages ? path : undefined)),
    };
  },
};
