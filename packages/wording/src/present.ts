import {
  changeFromJson,
  type FindingOf,
  findingOf,
  type JobRequest,
  type StoredChange,
  type Verdict,
} from "@cubisect/model";
import { comparisonRows } from "./comparisons.ts";
import { diagnosisFact } from "./diagnosis.ts";
import type { ChangeSection, Fact, Phrase, VerdictDocument } from "./document.ts";
import { formatChange, formatConfidence, formatMetric } from "./figures.ts";
import { factsOf, type PullRequest } from "./findings.ts";
import { plural, VERDICT_TITLES } from "./phrases.ts";
import { reducedFact } from "./reduction.ts";
import { candidate, code, pair } from "./spans.ts";

export type { PullRequest };

/** Words a verdict. `pullRequest` is the one that the first change's commit came from. */
export function presentVerdict(
  verdict: Verdict,
  { metric, files }: Pick<JobRequest, "metric" | "files">,
  pullRequest?: PullRequest,
): VerdictDocument {
  const { kind, summary, failure, diagnosis, rate, narrowed, notes } = verdict;
  const changes = verdict.changes.map((change, index) =>
    sectionOf(changeFromJson(change), { metric, files }, index === 0 ? pullRequest : undefined),
  );
  const comparisons = comparisonRows(verdict.comparisons ?? []);
  const facts: Fact[] = [];
  if (rate && rate.runs > 1) facts.push({ topic: "rate", label: "Runs", lines: [[failedRuns(rate)]] });
  if (narrowed) {
    const range = pair(candidate(narrowed.from), candidate(narrowed.to));
    const line = [range, `, ${plural(narrowed.candidates, "candidate")}`];
    facts.push({ topic: "narrowed", label: "Narrowed", lines: [line] });
  }
  if (failure && !summary.includes(failure.message)) {
    facts.push({ topic: "failure", label: "Failure", lines: [[code(failure.message)]] });
  }
  if (verdict.reduced) facts.push(reducedFact(verdict.reduced));
  if (diagnosis) facts.push(diagnosisFact(diagnosis, files));
  return { title: VERDICT_TITLES[kind], summary, changes, comparisons, facts, notes };
}

function sectionOf(
  change: StoredChange,
  { metric, files }: Pick<JobRequest, "metric" | "files">,
  pullRequest?: PullRequest,
): ChangeSection {
  const step = findingOf(change, "step");
  const rate = findingOf(change, "rate");
  return {
    kind: change.kind,
    title: VERDICT_TITLES[change.kind],
    range: pair(candidate(change.from), candidate(change.to)),
    step: step && stepPhrase(step, metric),
    certainty: [
      `${formatConfidence(change.confidence)} sure`,
      ...(rate && rate.failures < rate.runs ? [failedRuns(rate)] : []),
    ],
    facts: factsOf(change, files, pullRequest),
  };
}

function stepPhrase(
  { levels, unit, ratio, interval }: FindingOf<"step">,
  metric: string | undefined,
): Phrase {
  const phrase = [pair(formatMetric(levels.from, metric, unit), formatMetric(levels.to, metric, unit))];
  if (ratio !== null) phrase.push(`, ${formatChange(ratio, levels.from)}`);
  if (interval && interval[0] < interval[1]) {
    const bounds = levels.from < 0 ? interval.toReversed() : interval;
    phrase.push(` (${bounds.map((bound) => formatChange(bound, levels.from)).join(" to ")})`);
  }
  return phrase;
}

function failedRuns({ failures, runs }: NonNullable<Verdict["rate"]>): string {
  return `failed ${failures} of ${plural(runs, "run")}`;
}
