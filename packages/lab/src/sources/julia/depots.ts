import { INSIDE, type Layer, toolsOf } from "../../layer.ts";

/** An install: its `project` and its `depot`. */
export const ROOT = "/cubisect/julia";
export const REGISTRY_DEPOT = "/cubisect/registry";
export const ARTIFACT_DEPOT = "/cubisect/julia-artifacts";
/** What was precompiled once for all candidates that have the same dependencies. */
export const SHARED_DEPOT = "/cubisect/julia-shared";
export const BUILD_DEPOT = `${INSIDE.build}/depot`;

/** Julia writes only to the first, which for a run is a throwaway. The last, empty entry stands for Julia's own. */
export function depotPath(writable = "/tmp/depot"): string {
  return [...new Set([writable, BUILD_DEPOT, SHARED_DEPOT, `${ROOT}/depot`, ARTIFACT_DEPOT, ""])].join(":");
}

/** What a step that serves releases and commits alike may see of a layer. */
export function sharedTools(layer: Layer): Layer {
  const { CUBISECT_CHECKOUT: _, ...env } = layer.env;
  return { ...toolsOf(layer), env };
}
