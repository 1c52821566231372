import { stringify } from "smol-toml";
import type { Lookups } from "../../cache/lookups.ts";
import { digestOf } from "../../digest.ts";
import { readLeftFile } from "../../disk.ts";
import { INSIDE, type Layer, stack, stepIn, toolsOf } from "../../layer.ts";
import { installFailure } from "../../steps/failure.ts";
import type { Executor, Recipe, Step } from "../../steps/step.ts";
import { manifestsIn, readToml } from "../manifest.ts";
import type { Wanted } from "../source.ts";
import { fetchArtifacts } from "./artifacts.ts";
import { withCaps } from "./caps.ts";
import { depotPath, REGISTRY_DEPOT, ROOT } from "./depots.ts";
import { liftDriverCheck } from "./driver-check.ts";
import { exceptionsIn } from "./exceptions.ts";
import { withFixedTimes } from "./fixed-times.ts";
import { precompileShared, type SharedPackages, withoutPkg } from "./precompile.ts";
import { importsOf } from "./project.ts";
import { Registry } from "./registry.ts";
import { type Resolution, resolutionFor, rootsOf } from "./resolution.ts";
import { RESOLVE_SCRIPT, Resolved } from "./resolve-script.ts";
import { sharedAmong } from "./shared.ts";

const REGISTRY = `${REGISTRY_DEPOT}/registries/Registry`;

/** Up to this many packages, Pkg's solver has little to do. */
const SMALL_REGISTRY = 20;
/** CUDA_Driver_jll would try a driver of its own in a child process, which writes to the probe's log too. */
const HOST_DRIVER = { JULIA_CUDA_USE_COMPAT: "false" };

/** Resolves the packages, fetches their artifacts, and precompiles the dependencies that candidates share. */
export async function install(
  wanted: Wanted,
  below: Layer,
  executor: Executor,
  lookups: Lookups,
): Promise<Partial<Layer>> {
  const { spec } = wanted;
  const flags = wanted.isLanguageOwn ? spec.flags : [];
  const base = stack(
    { env: { JULIA_DEPOT_PATH: depotPath(), JULIA_PKG_OFFLINE: "true", ...HOST_DRIVER } },
    withoutPkg(below, flags),
  );
  if (rootsOf(wanted).length === 0) return base;

  const manifests = await manifestsIn(below, ["*Project.toml", "*Artifacts.toml"], executor);
  const registry = await Registry.open(spec.registry, lookups);
  const capped = await withCaps(manifests, wanted.forced, registry);
  const resolution = resolutionFor(wanted, capped, below.versions.toolkit);
  const address = spec.registry ? "" : process.env.JULIA_PKG_SERVER;
  const server = { ...(address !== undefined && { JULIA_PKG_SERVER: address }) };
  const { value, input } = await executor.make(await resolving(resolution, registry, server, below));
  const inputs = { [ROOT]: input, ...(await fetchArtifacts(value.artifacts, server, below, executor)) };
  const lifted = await liftDriverCheck(value.packages, { ...below.inputs, ...inputs }, executor);
  const layer = stack(lifted, { inputs, env: { JULIA_PROJECT: `${ROOT}/project` } }, base);

  if (INSIDE.reproducer in resolution.sources) {
    const { files, binaryFiles } = spec;
    layer.inputs[INSIDE.reproducer] = await withFixedTimes({ files, binaryFiles }, executor);
  }
  for (const { name, kind, version } of value.packages)
    if (kind === "registered" && version) layer.versions[`julia:${name}`] = version;
  for (const name of Object.keys(wanted.packages)) {
    const repo = await registry.repository(name);
    if (repo) layer.repositories[`julia:${name}`] = repo;
  }
  const shared = { ...sharedOf(wanted, value, resolution), flags };
  return stack(layer, await precompileShared(shared, layer, below, executor));
}

function sharedOf(
  { packages, forced, isLanguageOwn, spec }: Wanted,
  resolved: Resolved,
  { preferences }: Resolution,
): Omit<SharedPackages, "flags"> {
  const named = Object.keys(packages).filter((name) => !forced.includes(name));
  // A script has no build of its own, so the packages that it may load are all precompiled here.
  const shared = isLanguageOwn
    ? sharedAmong(resolved.packages, named, importsOf(spec.files))
    : sharedAmong(resolved.packages, [], named);
  // The time of a release's build includes that of its dependencies, which may have moved with it.
  const isTimed = spec.timed === "build" && !spec.selection.commit;
  const hasCandidate = shared.packages.length < resolved.packages.length;
  return {
    names: isLanguageOwn && (isTimed || !hasCandidate) ? [] : shared.names,
    digest: digestOf([shared.packages.map(({ source }) => source), preferences]),
  };
}

/** Has Pkg make a project and a depot, and list what it took. It runs without the job's flags. */
async function resolving(
  { develop, exact, forced, any, preferred, local, project, preferences, sources }: Resolution,
  registry: Registry,
  server: Record<string, string>,
  below: Layer,
): Promise<Recipe<Resolved>> {
  const named = Object.entries(exact).map((pair) => pair.join(" "));
  const title = named.join(", ") || "The reproducer's Julia project";
  // What the registry lacks is left for the run to miss: it may be a module of the reproducer's own.
  const registered = any.filter((name) => registry.pathOf(name));
  const files = {
    "resolve.jl": RESOLVE_SCRIPT,
    "wanted.toml": stringify({
      develop,
      exact,
      any: registered,
      preferred,
      local,
      has_small_registry: registry.size <= SMALL_REGISTRY,
    }),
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
      command: ["julia", "--startup-file=no", "-O0", "resolve.jl", "wanted.toml", "resolved.toml"],
      cwd: ROOT,
      env: {
        JULIA_DEPOT_PATH: `${ROOT}/depot:${REGISTRY_DEPOT}:`,
        JULIA_PROJECT: `${ROOT}/project`,
        JULIA_PKG_PRECOMPILE_AUTO: "0",
        ...HOST_DRIVER,
        ...server,
      },
      inputs,
      output: ROOT,
    }),
    async read(executed, folder) {
      const resolved = await readLeftFile(folder, "resolved.toml", 2 ** 22);
      if (!resolved) throw installFailure(title, executed);
      return readToml(resolved.toString(), "Pkg's answer", Resolved);
    },
  };
}
