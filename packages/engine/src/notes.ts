import {
  type Axis,
  type Change,
  type JobRequest,
  type Plan,
  shortName,
  spansLeftOut,
  type Verdict,
} from "@cubisect/model";
import { counted } from "@cubisect/wording";
import { isFailure } from "./failure/outcome.ts";
import { showsReportedError } from "./failure/reported.ts";
import type { Investigation } from "./investigation.ts";
import { metricNotes } from "./metric/notes.ts";
import { patchNotes } from "./patch-notes.ts";

/** Adds what the lab had to say, and a warning if the failure found is not the one that was reported. */
export function withNotes(verdict: Verdict, plan: Plan, { request, trials }: Investigation): Verdict {
  const notes = [
    ...patchNotes(request, verdict.changes, trials),
    ...verdict.notes,
    ...plan.axes.flatMap((axis) =>
      verdict.changes.flatMap((change) => unsearchedNote(request, axis, change) ?? []),
    ),
    ...metricNotes(request, trials),
    ...plan.notes,
    ...trials.flatMap((trial) => trial.observation.notes ?? []),
  ];
  const { reportedError } = request;
  const isQuoted = (error: string) =>
    trials.some((trial) => isFailure(trial) && showsReportedError(trial.observation, error));
  if (reportedError && verdict.failure && !isQuoted(reportedError)) {
    notes.unshift(`This is not the error that the report quotes: ${reportedError.trim().split("\n")[0]}`);
  }
  return { ...verdict, notes: [...new Set(notes)] };
}

/** Says where a change may hide among commits or releases that the job was not asked to test. */
function unsearchedNote(
  { firstParent, skip, path }: JobRequest,
  axis: Axis,
  change: Change,
): string | undefined {
  const [from, to] = [change.from, change.to].map(shortName);
  const newSide = axis.candidates.find(({ id }) => id === change.to);
  if (!newSide) return undefined;
  if (spansLeftOut(axis, change) && !change.commit) {
    if (axis.kind === "commit" && skip.length + path.length > 0) {
      const options = [skip.length > 0 && "--skip", path.length > 0 && "--path"].filter(Boolean).join(" or ");
      return `The change is at one of ${counted(axis, change.suspects.length)}. They were not told apart, because ${options} leaves some of them out.`;
    }
    const lead =
      axis.kind === "commit" ? `${from} is not a parent of ${to}` : `The list goes from ${from} to ${to}`;
    return `${lead}, so the change is at one of ${counted(axis, change.suspects.length)}. Bisect the range between them to find it.`;
  }
  const isMerge = change.commitInfo && change.commitInfo.parents.length > 1;
  if (!isMerge || !(firstParent || (change.commit === change.to && newSide.leftOut))) return undefined;
  const commit = shortName(change.commit ?? change.to);
  return `${commit} is a merge, and the commits that it brought in were not searched. To search them, bisect a range without --first-parent.`;
}
