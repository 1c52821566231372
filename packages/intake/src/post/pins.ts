import type { ReadOptions } from "@cubisect/model";
import { asCandidate, compareVersions, type Versions } from "./axis.ts";
import { matches } from "./lines.ts";
import { type Context, distributionOf, packagesOf } from "./subjects.ts";

/** Each release of one of these demands an exact release of the others. */
const IN_STEP = /^pypi:(torch\w*|triton|jax\w*)$/;

/**
 * Pins the parts of the reporter's set-up that cannot stop a candidate from installing. Their GPU, driver and
 * indirect dependencies are not pinned, nor is the CUDA runtime, which an older CUDA.jl may not support.
 */
export function pinsOf(
  context: Context,
  pairs: Versions[],
  axis?: string,
): Pick<ReadOptions, "toolkit" | "package"> {
  const { language, imports, setup } = context;
  const versionOf = (id: string) =>
    (id === "toolkit" ? setup.toolkit : setup.packages[id]) ?? pairs.find(({ of }) => of === id)?.fails;
  const pins = new Map<string, string | undefined>();

  if (language === "julia") {
    const julia = versionOf("conda:julia")?.split(".").slice(0, 2).join(".");
    if (julia && compareVersions(julia, "1.6") >= 0) pins.set("conda:julia", julia);
    const [main] = packagesOf(context);
    if (main && !axis?.startsWith("julia:")) pins.set(main, versionOf(main));
  } else if (language === "python") {
    for (const id of [...imports, "numpy"].map((module) => distributionOf(module, setup))) {
      if (!(IN_STEP.test(id) && matches(IN_STEP, axis))) pins.set(id, versionOf(id)?.replace(/\+cu\d+$/, ""));
    }
  }
  const specs = [...pins]
    .filter(([id, version]) => id !== axis && matches(/^[\d.]+$/, version))
    .map((pin) => pin.join("@"));
  const toolkit = language === "cuda" && axis !== "toolkit" ? versionOf("toolkit") : undefined;
  return {
    ...(toolkit && compareVersions(toolkit, "12") >= 0 && { toolkit: asCandidate("toolkit", toolkit) }),
    ...(specs.length > 0 && { package: specs.slice(0, 16) }),
  };
}
