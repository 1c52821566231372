// What each candidate did. The dashboard's charts and the Markdown's tables both show this, and so cannot disagree.
import {
  type Job,
  type Level,
  type Matrix,
  type Outcome,
  required,
  type Trial,
  unitOf,
} from "@cubisect/model";

export interface CandidateResult {
  candidate: string;
  trials: Trial[];
  /** The most telling of its trials' outcomes, with that trial's reason. */
  outcome: Outcome;
  reason?: string;
  /** The metric's values. A run that crashed, timed out or was disturbed has a time too, which is no sample. */
  samples: number[];
  /** Their median. */
  value?: number;
}

const MOST_TELLING: Outcome[] = ["fail", "other-failure", "untestable", "pass"];

/** The candidates that were tested at one level, old to new where that is known. */
export function candidateResults(
  { request, searches, trials, verdict }: Pick<Job, "request" | "searches" | "trials" | "verdict">,
  level: Level,
): CandidateResult[] {
  const cells = level === "axis" ? verdict?.matrix?.cells.map(({ at }) => at.join(" ")) : undefined;
  const points = searches.find((search) => search.level === level)?.points.map(({ candidate }) => candidate);
  const runs = new Map<string, Trial[]>((cells ?? points ?? []).map((candidate) => [candidate, []]));
  for (const trial of trials.filter((one) => one.level === level)) {
    const own = runs.get(trial.candidate) ?? [];
    own.push(trial);
    runs.set(trial.candidate, own);
  }
  return [...runs].flatMap(([candidate, own]) => {
    const [telling] = MOST_TELLING.flatMap((one) => own.find(({ outcome }) => outcome === one) ?? []);
    if (!telling) return [];
    const { metric } = request;
    const samples = own.flatMap(({ outcome, metrics }) =>
      metric && outcome === "pass" ? (metrics[metric] ?? []) : [],
    );
    return {
      candidate,
      trials: own,
      outcome: telling.outcome,
      reason: telling.reason,
      samples,
      value: medianOf(samples),
    };
  });
}

function medianOf(samples: number[]): number | undefined {
  const sorted = samples.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

/** A sweep's matrix: the verdict's, or until there is one, that of the trials so far. */
export function matrixOf(job: Pick<Job, "request" | "searches" | "trials" | "verdict">): Matrix | undefined {
  const { request, verdict, trials } = job;
  if (verdict) return verdict.matrix;
  // A sweep starts its cells in order.
  const started = trials.filter(({ cell }) => cell).sort((a, b) => a.number - b.number);
  const names = started[0]?.cell?.map(({ axis }) => axis);
  if (!names) return undefined;
  const unit = request.metric && unitOf(request.metric, trials);
  const cells = candidateResults({ ...job, trials: started, searches: [] }, "axis").map(
    ({ trials: [first], outcome, reason, value }) => {
      const at = required(first?.cell, "A trial's cell").map(({ candidate }) => candidate);
      return value === undefined ? { at, outcome, reason } : { at, outcome: "pass" as const, value, unit };
    },
  );
  const candidatesOf = (index: number) => [...new Set(cells.flatMap(({ at }) => at[index] ?? []))];
  return { axes: names.map((name, index) => ({ name, candidates: candidatesOf(index) })), cells };
}
