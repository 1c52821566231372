import { basename, relative } from "node:path";
import type { Footprint } from "@cubisect/model";
import { INSIDE, type Layer } from "../../layer.ts";
import type { TrialSpec } from "../../spec.ts";
import { namesCheckout } from "./program.ts";
import type { Reads } from "./reads.ts";

/** All of the checkout that a build depends on. Gives nothing where it may depend on more than it included. */
export function footprintOf(spec: TrialSpec, { files, probes }: Reads): Footprint | undefined {
  const readsMore =
    spec.setup || /\.incbin|# *embed/.test(probes) || spec.flags.some(readsCheckout) || namesCheckout(spec);
  if (!spec.selection.commit || readsMore) return undefined;
  const probed = [probes, ...spec.flags].join("\n").match(/(?<=["<])[\w./+-]+(?=[">])/g) ?? [];
  const ours = files.filter((file) => file.startsWith(`${INSIDE.checkout}/`));
  return {
    files: [...new Set(ours.map((file) => relative(INSIDE.checkout, file)))],
    names: [...new Set([...files, ...probed].map((file) => basename(file)))],
  };
}

/** A source, library or file of options from the checkout is not in the preprocessor's list. */
function readsCheckout(flag: string): boolean {
  return flag.includes("checkout") && !flag.startsWith("-I");
}

/** The libraries of headers that come with the toolkit, and are also developed and released apart from it. */
const BUNDLED = /\/include\/(?:cccl\/)?(thrust|cub|cuda)\//;

/**
 * Says so if the build did not use the candidate. nvcc silently falls back on its own headers, and a candidate
 * that was never used seems to behave like every other.
 */
export function unusedCandidate(
  { selection, setup }: TrialSpec,
  layer: Layer,
  files: string[],
): string | undefined {
  const [candidate, root] = selection.commit
    ? ["this commit", INSIDE.checkout]
    : (Object.entries(layer.replacesHeaders)[0] ?? []);
  if (!root) return undefined;
  const own = files.filter((file) => file.startsWith(`${root}/`));
  const usesLibraries = setup || selection.flags?.includes("checkout");
  if (own.length === 0 && selection.commit && !usesLibraries) {
    return "The build read no file of the repository. Name its header folders with --include.";
  }
  const mixedUp = files.find((file) => {
    const library = own.includes(file) ? undefined : BUNDLED.exec(file)?.[1];
    if (!library || !file.startsWith(layer.env.CUDA_HOME ?? "/cubisect/toolkit")) return false;
    return (
      !selection.commit ||
      own.some((ours) => ours.includes(library === "cuda" ? "/cuda/std/" : `/${library}/`))
    );
  });
  return (
    mixedUp &&
    `The build took ${mixedUp.replace(/.*\/include\//, "")} from the toolkit, not from ${candidate}.`
  );
}
