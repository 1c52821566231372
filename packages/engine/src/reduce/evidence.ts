import {
  type ChangeFinding,
  type Conclusion,
  type DetectedChange,
  type FindingOf,
  type JobRequest,
  type Trial,
  trialsOfSide,
} from "@cubisect/model";
import { isEvidence, isFailure } from "../failure/outcome.ts";
import { sidesOf } from "./pair/pair.ts";

/** What has been seen of one variant. */
export interface Evidence {
  trials: Trial[];
  step?: FindingOf<"step">;
}

/**
 * Puts a variant's own message, rate and step in the place of the original's. They stand beside its text, and whoever
 * runs that should see the same.
 */
export function withEvidence(
  verdict: Conclusion,
  { trials, step }: Evidence,
  request: JobRequest,
): Conclusion {
  const [change] = verdict.changes;
  if (!change || trials.length === 0) return verdict;
  const on = (side: "good" | "bad") => trialsOfSide(trials, change[sidesOf(change)[side]], request);
  const own = (finding: ChangeFinding): ChangeFinding[] => {
    if (finding.kind === "rate")
      return [
        { kind: "rate", ...runsIn(on("bad")), ...(finding.background && { background: runsIn(on("good")) }) },
      ];
    if (finding.kind === "step") return [step ?? { kind: "time-limit" }];
    return finding.kind === "kernels" ? [] : [finding];
  };
  const changes: DetectedChange[] = [{ ...change, findings: change.findings.flatMap(own) }];
  const { failure } = verdict;
  const message = on("bad").findLast(isFailure)?.reason;
  return { ...verdict, changes, ...(failure && message && { failure: { ...failure, message } }) };
}

function runsIn(trials: Trial[]) {
  return { failures: trials.filter(isFailure).length, runs: trials.filter(isEvidence).length };
}
