import type { Trial } from "@cubisect/model";

type Judged = Pick<Trial, "outcome">;

/** Whether a trial showed the failure that is looked for. */
export function isFailure({ outcome }: Judged): boolean {
  return outcome === "fail";
}

/** Whether a trial showed that failure, or showed its absence. */
export function isEvidence(trial: Judged): boolean {
  return trial.outcome === "pass" || isFailure(trial);
}
