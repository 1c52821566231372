import type { Plan, Verdict } from "@cubisect/model";
import { showsReportedError } from "./failure/reported.ts";
import type { Investigation } from "./investigation.ts";
import { metricNotes } from "./metric/notes.ts";

/** Adds what the lab had to say, and a warning if the failure found is not the one that was reported. */
export function withNotes(verdict: Verdict, plan: Plan, { request, trials }: Investigation): Verdict {
  const notes = [
    ...verdict.notes,
    ...metricNotes(request, trials),
    ...plan.notes,
    ...trials.flatMap((trial) => trial.observation.notes ?? []),
  ];
  const { reportedError } = request;
  const isQuoted = (error: string) =>
    trials.some(({ outcome, observation }) => outcome === "fail" && showsReportedError(observation, error));
  if (reportedError && verdict.failure && !isQuoted(reportedError)) {
    notes.unshift(`This is not the error that the report quotes: ${reportedError.trim().split("\n")[0]}`);
  }
  return { ...verdict, notes: [...new Set(notes)] };
}
