import { type Level, shortName } from "@cubisect/model";
import { withoutEcosystem } from "@cubisect/wording";
import { capitalised } from "../ui/format.ts";

export const LEVELS: Record<Exclude<Level, "axis">, string> = {
  dependency: "Dependency",
  commit: "Commit",
  hunks: "Hunks",
  component: "Component",
  diagnosis: "Diagnosis",
  reduction: "Variant",
  reading: "Reading",
};

/** "Toolkit", "GPU", or a package's own name. */
export function axisName(axis: string): string {
  if (axis.includes(":")) return withoutEcosystem(axis);
  return axis === "gpu" ? "GPU" : capitalised(axis);
}

/** A sweep's trials name one candidate of each axis. */
export function candidateName(candidate: string): string {
  return candidate.split(" ").map(shortName).join(" ") || "(none)";
}
