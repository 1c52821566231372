import { stringify } from "smol-toml";
import * as z from "zod";
import { type Layer, stepIn } from "../../layer.ts";
import { type Executor, partOf, type Step, unkeyed } from "../../steps/step.ts";
import { ARTIFACT_DEPOT, sharedTools } from "./depots.ts";

/** Its entry in an Artifacts.toml, and its name there. */
export const Artifact = z.object({
  name: z.string(),
  "git-tree-sha1": z.string().regex(/^[0-9a-f]{40}$/),
  download: z.array(z.object({ url: z.string(), sha256: z.string().optional() })),
});
export type Artifact = z.infer<typeof Artifact>;

const ENTRY = "/cubisect/artifact";
const FETCH = `
using Pkg, TOML
file = "${ENTRY}/Artifacts.toml"
entry = TOML.parsefile(file)
Pkg.Artifacts.ensure_artifact_installed(entry["name"], entry, file; quiet_download = true)`;

/** Each artifact is fetched by a step of its own, so that all candidates, jobs and versions of Julia share it. */
export async function fetchArtifacts(
  artifacts: Artifact[],
  server: Record<string, string>,
  below: Layer,
  executor: Executor,
): Promise<Step["inputs"]> {
  const tools = sharedTools(below);
  const fetched: Step["inputs"] = {};
  for (const artifact of artifacts) {
    const hash = artifact["git-tree-sha1"];
    const step = stepIn(tools, {
      kind: "fetch",
      exact: true,
      command: ["julia", "--startup-file=no", "-e", FETCH, hash],
      env: { JULIA_DEPOT_PATH: `${ARTIFACT_DEPOT}:`, ...server },
      inputs: { [ENTRY]: { kind: "files", files: { "Artifacts.toml": stringify(artifact) } } },
      output: ARTIFACT_DEPOT,
    });
    // Pkg checks the files against the hash, so it does not matter which Julia fetched them, or from where.
    const { input } = await executor.make({
      title: `The artifact ${artifact.name}`,
      step: { ...step, inputs: unkeyed(step.inputs) },
      read: () => null,
    });
    fetched[`${ARTIFACT_DEPOT}/artifacts/${hash}`] = partOf(input, `artifacts/${hash}`);
  }
  return fetched;
}
