import type { Job } from "@cubisect/model";

export const EXIT = {
  verdict: 0,
  inconclusive: 1,
  failed: 1,
  badInput: 2,
  regression: 3,
  untestable: 125,
  interrupted: 130,
};

/** `run` exits as a script for `git bisect run` does. */
export function exitCodeOf({ kind, state, verdict }: Job, failOnRegression = false): number {
  const findings = verdict ? [verdict, ...verdict.changes, ...(verdict.comparisons ?? [])] : [];
  if (failOnRegression && findings.some((finding) => finding.kind === "regression")) return EXIT.regression;
  const isOpen = state !== "done" || verdict?.kind === "inconclusive";
  if (kind !== "run") return isOpen ? EXIT.inconclusive : EXIT.verdict;
  if (isOpen) return EXIT.untestable;
  return verdict?.kind === "always-fails" ? EXIT.failed : EXIT.verdict;
}
