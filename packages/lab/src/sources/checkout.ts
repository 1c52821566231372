import { join } from "node:path";
import type { JobRequest } from "@cubisect/model";
import { headerFolders } from "../git/header-folders.ts";
import { INSIDE, type Layer, searchPaths, stack, stepIn } from "../layer.ts";
import type { Commit, Executor, Input, Step } from "../steps/step.ts";

/**
 * `writable`: a trial's own, with a `.git` that git's commands accept. `lasting`: kept in the cache, for builds
 * that are valid only while their sources keep their times of modification.
 */
export type CheckoutKind = "writable" | "lasting";

export interface WantedCheckout extends Pick<JobRequest, "include" | "setup"> {
  commit: Commit;
  /** Default: a read-only one, in which the header folders are looked for. */
  kind?: CheckoutKind;
}

/** The candidate's files at `INSIDE.checkout`, after `--setup` if there is one. */
export async function checkoutLayer(
  { commit, kind, include, setup }: WantedCheckout,
  below: Layer,
  executor: Executor,
): Promise<Partial<Layer>> {
  const withGit = (files: Input): Step["inputs"] => ({
    [INSIDE.checkout]: { ...files, writable: true },
    [`${INSIDE.checkout}/.git`]: { kind: "git-folder", commit, writable: true },
  });
  const kept = async (step: Step) => {
    const { input } = await executor.make({ step: { ...step, output: INSIDE.checkout }, read: () => null });
    return { ...input, commit };
  };

  let files: Input = { kind: "commit", commit };
  if (setup) {
    files = await kept(
      stepIn(below, {
        kind: "fetch",
        isSetup: true,
        command: ["bash", "-c", setup],
        cwd: INSIDE.checkout,
        env: searchPaths(below),
        inputs: withGit(files),
        host: { tools: "all", words: [setup] },
      }),
    );
  } else if (kind === "lasting") {
    files = await kept(
      stepIn(stack(), { kind: "build", command: ["true"], inputs: { [INSIDE.checkout]: files } }),
    );
  }
  const headers =
    kind || include.length > 0 ? include : await executor.inspect(files, "headers", headerFolders);
  return {
    inputs: kind === "writable" ? withGit(files) : { [INSIDE.checkout]: files },
    headers: headers.map((folder) => join(INSIDE.checkout, folder)),
    env: { CUBISECT_CHECKOUT: INSIDE.checkout },
    versions: { commit: commit.hash },
  };
}
