import { InputError } from "@cubisect/model";
import compareBuild from "semver/functions/compare-build.js";
import { stringify } from "smol-toml";
import * as z from "zod";
import { readLeftFile, removeFolder } from "../../disk.ts";
import { INSIDE, type Layer, stepIn, toolsOf } from "../../layer.ts";
import { installFailure } from "../../steps/failure.ts";
import type { Recipe, Step } from "../../steps/step.ts";
import { compareVersions } from "../conda/versions.ts";
import { manifestsIn, readToml } from "../manifest.ts";
import { isInUse, type Source } from "../source.ts";
import { exceptionsIn } from "./exceptions.ts";
import { Registry } from "./registry.ts";
import { type Resolution, resolutionFor } from "./resolution.ts";
import { RESOLVE_SCRIPT } from "./resolve-script.ts";

const ROOT = "/cubisect/julia";
const REGISTRY_DEPOT = "/cubisect/registry";
const REGISTRY = `${REGISTRY_DEPOT}/registries/Registry`;

/** A throwaway depot, then the build's, then the install's; the last, empty entry stands for Julia's own. */
export function depotPath(writable = "/tmp/depot"): string {
  return [...new Set([writable, `${INSIDE.build}/depot`, `${ROOT}/depot`, ""])].join(":");
}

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
  },

  async install(wanted, below, executor, lookups) {
    if (!isInUse(wanted)) return undefined;
    const env = { JULIA_DEPOT_PATH: depotPath(), JULIA_PKG_OFFLINE: "true" };
    const manifests = await manifestsIn(below, ["*Project.toml", "Artifacts.toml"], executor);
    const resolution = resolutionFor(wanted, manifests, below.versions.toolkit);
    if (!resolution) return { env };

    const registry = await Registry.open(wanted.spec.registry, lookups);
    const server = wanted.spec.registry ? "" : process.env.JULIA_PKG_SERVER;
    const { value, input } = await executor.make(await resolving(resolution, registry, server, below));
    const repositories: Record<string, string> = {};
    for (const name of Object.keys(wanted.packages)) {
      const repo = await registry.repository(name);
      if (repo) repositories[`julia:${name}`] = repo;
    }
    return {
      inputs: { [ROOT]: input },
      env: { ...env, JULIA_PROJECT: `${ROOT}/project` },
      versions: Object.fromEntries(
        Object.entries(value).map(([name, version]) => [`julia:${name}`, version]),
      ),
      repositories,
    };
  },
};

/** Has Pkg make a project and a depot, and list the version of every package that it took. */
async function resolving(
  { develop, exact, forced, any, local, project, preferences, flags, sources }: Resolution,
  registry: Registry,
  server: string | undefined,
  below: Layer,
): Promise<Recipe<Record<string, string>>> {
  const named = Object.entries(exact).map((pair) => pair.join(" "));
  const title = named.join(", ") || "The reproducer's Julia project";
  // What the registry lacks is left for the run to miss: it may be a module of the reproducer's own.
  const registered = any.filter((name) => registry.pathOf(name));
  const files = {
    "resolve.jl": RESOLVE_SCRIPT,
    "wanted.toml": stringify({ develop, exact, any: registered, local }),
    "project/Project.toml": stringify(project),
    "project/LocalPreferences.toml": stringify(preferences),
  };
  const inputs: Step["inputs"] = { ...sources, [ROOT]: { kind: "files", files }, [REGISTRY]: registry.input };
  for (const path of registry.localRepositories) inputs[path] = { kind: "tool", locate: async () => path };
  const exceptions = await exceptionsIn(registry, Object.keys(exact), forced);
  for (const part of Object.keys(exceptions))
    inputs[`${REGISTRY}/${part}`] = { kind: "files", files: exceptions, part };

  return {
    title,
    step: stepIn(toolsOf(below), {
      kind: "fetch",
      command: ["julia", "--startup-file=no", ...flags, "resolve.jl", "wanted.toml", "resolved.toml"],
      cwd: ROOT,
      env: {
        JULIA_DEPOT_PATH: `${ROOT}/depot:${REGISTRY_DEPOT}:`,
        JULIA_PROJECT: `${ROOT}/project`,
        JULIA_PKG_PRECOMPILE_AUTO: "0",
        ...(server !== undefined && { JULIA_PKG_SERVER: server }),
      },
      inputs,
      output: ROOT,
    }),
    async read(executed, folder) {
      const resolved = await readLeftFile(folder, "resolved.toml", 2 ** 20);
      if (!resolved) throw installFailure(title, executed);
      await removeFolder(`${folder}/depot/clones`);
      return readToml(resolved.toString(), "Pkg's answer", z.record(z.string(), z.string()));
    },
  };
}
