import { relative } from "node:path";
import { type Files, parsePackage } from "@cubisect/model";
import { INSIDE } from "../../layer.ts";
import { StepFailed } from "../../steps/failure.ts";
import type { Step } from "../../steps/step.ts";
import type { Wanted } from "../source.ts";
import { isToolkitFolder } from "../toolkit/installed.ts";
import { RUNTIME_PACKAGES, runtimePreferences } from "./cuda-runtime.ts";
import { importsOf, isStandard, localPackages, ownPreferences, ownProject, reachedFrom } from "./project.ts";

/** What Pkg is asked to resolve. */
export interface Resolution {
  /** Name → version. */
  exact: Record<string, string>;
  /** Those of them that are taken whatever the others ask for. */
  forced: string[];
  any: string[];
  /** Name → version, for dependencies that are held there if they can be. */
  preferred: Record<string, string>;
  /** Name → path, for each package of the checkout; and the paths of those that are surely needed. */
  local: Record<string, string>;
  develop: string[];
  /** What Pkg is shown of those packages. */
  sources: Step["inputs"];
  project: Record<string, unknown>;
  preferences: Record<string, unknown>;
}

/** The packages that a trial asks for. There are none where the reproducer needs only Julia itself. */
export function rootsOf(wanted: Wanted): string[] {
  const { packages, checkedOut, spec } = wanted;
  const named = Object.keys({ ...ownProject(spec.files).deps, ...packages });
  return [...importedBy(wanted), ...named, ...(checkedOut ? [checkedOut] : [])];
}

function importedBy({ isLanguageOwn, spec }: Wanted): string[] {
  return isLanguageOwn ? importsOf(spec.files).filter((name) => !isStandard(name)) : [];
}

/** `runtime` is the CUDA version to hold CUDA.jl to. */
export function resolutionFor(wanted: Wanted, manifests: Files, runtime: string | undefined): Resolution {
  const { packages, forced, checkedOut, spec } = wanted;
  const { files, selection } = spec;
  const own = ownProject(files);
  const local = localPackages(manifests, INSIDE.checkout);
  // Pkg gets the checkout's manifests and empty modules, so that commits with the same manifests share an install.
  const modules = local.map(({ name, path }) => [
    relative(INSIDE.checkout, `${path}/src/${name}.jl`),
    `module ${name} end`,
  ]);
  const sources: Step["inputs"] = {
    [INSIDE.checkout]: { kind: "files", files: { ...manifests, ...Object.fromEntries(modules) } },
  };
  if (own.name && `src/${own.name}.jl` in files) {
    local.push({ name: own.name, path: INSIDE.reproducer, deps: Object.keys(own.deps) });
    sources[INSIDE.reproducer] = { kind: "files", files };
  }

  const isLocal = (name: string) => local.some((one) => one.name === name);
  if (checkedOut && !isLocal(checkedOut))
    throw new StepFailed("install", `This commit holds no package ${checkedOut}.`);
  const keeping = (table: Record<string, string>, keep: (name: string) => boolean) =>
    Object.fromEntries(Object.entries(table).filter(([name]) => keep(name)));
  const preferred = Object.fromEntries(
    Object.entries(selection.preferred ?? {}).map(([id, version]) => [parsePackage(id).name, version]),
  );
  const isLocalToolkit = selection.toolkit !== undefined && isToolkitFolder(selection.toolkit);
  return {
    exact: keeping(packages, (name) => !isLocal(name)),
    forced,
    preferred: keeping(preferred, (name) => !(name in packages)),
    any: importedBy(wanted).filter((name) => !(isLocal(name) || name in packages || name in own.deps)),
    local: Object.fromEntries(local.map(({ name, path }) => [name, path])),
    develop: reachedFrom(rootsOf(wanted), local).map(({ path }) => path),
    sources,
    project: {
      deps: own.deps,
      // The candidate wins over the reproducer's own bounds.
      compat: keeping(own.compat, (name) => name in own.deps && !(name in packages) && !isLocal(name)),
      extras: { ...own.extras, ...(runtime && RUNTIME_PACKAGES) },
    },
    preferences: {
      ...own.preferences,
      ...ownPreferences(files),
      ...(runtime && runtimePreferences(runtime, isLocalToolkit)),
    },
  };
}
