import { refuseBadCommands } from "../project-checks.ts";
import type { SearchRange } from "./range.ts";
import { type NextTrials, runTrials, type Schedule } from "./schedule.ts";
import { type Chance, viewOf } from "./view.ts";

export interface Progress extends NextTrials {
  /** Where the changes probably are. Without it, no new picture of the search is reported. */
  chances?: Chance[];
}

/** What a search asks of a range: where a failure starts or ends, or where a metric steps. */
export interface Question<Next extends Progress> {
  next: Schedule<Next>["next"];
  /** In a matrix, a trial is named after its cell, not only after its candidate on this axis. */
  subjectAt?: Schedule<Next>["subjectAt"];
  record?: Schedule<Next>["record"];
}

/** Runs the trials that a question needs, regroups the commits as footprints arrive, and reports progress. */
export function search<Next extends Progress>(range: SearchRange, question: Question<Next>) {
  return runTrials(range.investigation, {
    subjectAt: (position) => question.subjectAt?.(position) ?? range.subjectAt(position),
    refresh: () => range.regroup(),
    record(position, tested) {
      range.record(position, tested);
      question.record?.(position, tested);
    },
    next(running) {
      if (range.scope.level === "axis")
        refuseBadCommands(
          range.investigation.request,
          range.axis,
          range.entries.map(({ trial }) => trial),
        );
      const next = question.next(running);
      if (next.chances) reportProgress(range, next.chances);
      return next;
    },
  });
}

function reportProgress(range: SearchRange, chances: Chance[]): void {
  const { investigation, axis, groups } = range;
  investigation.report({ type: "search", search: viewOf(range, chances) });
  investigation.forecast.expectSearch(axis, groups.history.size, chances, investigation.parallel);
}
