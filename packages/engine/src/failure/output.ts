import type { Observation } from "@cubisect/model";
import { maskedOutput, type Noise } from "./noise/rules.ts";
import type { Symptom } from "./symptom.ts";

const LONGEST_QUOTE = 60;

/** Whether the program ran to its end, so that its output is complete. Its exit code need not be 0. */
export function ranToEnd({ stage, ending, cudaError, errors, stdout }: Observation): boolean {
  if (stage !== "run" || cudaError || ending.kind !== "exited") return false;
  return ending.code === 0 || (errors.length === 0 && stdout !== "");
}

/** How a run's standard output differs from the reference's, if it does in more than noise. */
export function changeOfOutput(
  seen: Observation,
  reference: Observation,
  noise?: Noise,
): Symptom | undefined {
  if (!ranToEnd(seen) || seen.stdoutDigest === reference.stdoutDigest) return undefined;
  const [now, before] = [maskedOutput(seen, noise), maskedOutput(reference, noise)];
  if (now === before && noise && (noise.rules.length > 0 || noise.isUnordered)) return undefined;
  let same = 0;
  while (same < now.length && now[same] === before[same]) same++;
  const start = Math.max(now.slice(0, same).lastIndexOf("\n") + 1, same - LONGEST_QUOTE / 2);
  const [is, was] = [now, before].map((text) => {
    const line = text.slice(start, start + LONGEST_QUOTE).replace(/\n.*/s, "");
    return start < text.length ? JSON.stringify(line) : "nothing";
  });
  return {
    stage: "run",
    kind: "output",
    message: is === was ? "the output differs" : `${is} in place of ${was}`,
  };
}
