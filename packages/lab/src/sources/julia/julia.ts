import { InputError } from "@cubisect/model";
import compareBuild from "semver/functions/compare-build.js";
import { compareVersions } from "../conda/versions.ts";
import { isInUse, type Source } from "../source.ts";
import { install } from "./install.ts";
import { Registry } from "./registry.ts";
import { juliaRequirements } from "./support.ts";

export const julia: Source = {
  async releases(name, lookups, where) {
    const registry = await Registry.open(where, lookups);
    const spelling = registry.spelling(name);
    if (spelling && spelling !== name) throw new InputError(`Write julia:${spelling}, not julia:${name}.`);
    return registry.releases(name);
  },

  compare(a, b) {
    // What a user typed, such as 5.7, need not be a whole version.
    const isWhole = (version: string) => /^\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(version);
    return isWhole(a) && isWhole(b) ? compareBuild(a, b, true) : compareVersions(a, b);
  },

  interpreter: {
    name: "julia",
    title: "Julia",
    probe: ["julia", "--startup-file=no", "-e", 'print(VERSION, "\\n", Sys.BINDIR)'],
    // A reporter's version of Julia is seldom the suspect, and conda-forge lacks some.
    nearestWillDo: true,
    requirementsOf: juliaRequirements,
    howToGet: (minor) => `run \`juliaup add ${minor}\`, and set JULIAUP_CHANNEL=${minor}`,
  },

  holdsDependencies: true,

  install: async (wanted, ...rest) => (isInUse(wanted) ? install(wanted, ...rest) : undefined),
};
