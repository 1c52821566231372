import { type Conclusion, type JobRequest, type Outcome, shortName } from "@cubisect/model";
import { failing, howOften, plural, sentence } from "@cubisect/wording";
import { NO_EVIDENCE, rateOf } from "../bisect/tallies.ts";
import { overallKind } from "../driver/changes.ts";
import { failureOf } from "../failure/criterion.ts";
import { whyIncomparable } from "../failure/noise/trust.ts";
import type { Entry } from "../failure/target.ts";
import { inconclusive } from "../wording.ts";
import { type Cell, type CellResult, matrixOf } from "./cells.ts";
import { changesOf, decidingTrial, isProven, type SweepEvidence } from "./changes.ts";
import { describeConditions } from "./conditions.ts";

export interface SweepResult extends SweepEvidence {
  request: JobRequest;
  entries: Entry[];
  /** The budget that ended the sweep early. */
  spent?: string;
}

type JudgedCell = Cell & CellResult;

export function verdictOf(sweep: SweepResult): Conclusion {
  const { axes, cells, target, trialsOf } = sweep;
  const results = cells.map((_, position) => {
    const trials = trialsOf(position);
    const deciding = decidingTrial(trials);
    return deciding && { outcome: deciding.outcome, reason: deciding.reason, samples: trials.length };
  });
  const judged = cells.flatMap((cell, at) => (results[at] ? { ...cell, ...results[at] } : []));
  const matrix = matrixOf(axes, cells, results);
  const rate = rateOf(sweep.entries.filter(({ position }) => results[position]?.outcome === "fail"));
  return { ...conclude(sweep, judged, rate), failure: failureOf(target), matrix, notes: notesOf(judged) };
}

function conclude(
  sweep: SweepResult,
  judged: JudgedCell[],
  rate: Conclusion["rate"],
): Omit<Conclusion, "notes"> {
  const { request, axes, cells, entries, target, spent } = sweep;
  const unsteady = whyIncomparable(entries, target);
  if (unsteady) return inconclusive(unsteady);
  const cellsThat = (outcome: Outcome) => judged.filter((cell) => cell.outcome === outcome);
  const [failed, passed, others] = [cellsThat("fail"), cellsThat("pass"), cellsThat("other-failure")];
  const all = plural(cells.length, "environment");
  if (spent) {
    const unconfirmed = judged.length === cells.length ? ", before reruns could confirm that" : "";
    return inconclusive(
      `The sweep ran out of ${spent}, with ${judged.length} of ${all} tested and ${failed.length} failing${unconfirmed}`,
    );
  }
  if (failed.length + passed.length === 0)
    return inconclusive(`No environment gave any evidence: ${judged.at(-1)?.reason}`);

  const failure = failureOf(target);
  const inSome = ({ length }: JudgedCell[]) => `in ${length === cells.length ? "each" : length} of ${all}`;
  const failsWhere = (where: string) =>
    sentence(`It ${failing(failure)}${howOften(rate)} ${where}: ${failure?.message}`);
  if (failed.length === 0 || passed.length === 0) {
    const passes = `It ${request.outputChanges ? "prints the same" : "passed one trial"} ${inSome(passed)}`;
    const summaryWith = (more: string) =>
      failed.length > 0 ? failsWhere(inSome(failed) + more) : sentence(passes + more);
    if (others.length > 0) {
      return {
        kind: "mixed",
        summary: summaryWith(`, and fails in another way in ${others.length}`),
        changes: [],
      };
    }
    const tested = failed.length + passed.length;
    const summary = summaryWith(tested < cells.length ? ", and no other could be tested" : "");
    if (tested === 1 && cells.length > 1) return inconclusive(summary);
    return failed.length > 0
      ? { kind: "always-fails", summary, changes: [], rate }
      : { kind: "never-fails", summary, changes: [] };
  }

  const found = changesOf(sweep);
  const unproven = found.find((change) => !isProven(change, request.confidence));
  if (unproven) {
    const sides = `${shortName(unproven.from)} and ${shortName(unproven.to)}`;
    return inconclusive(failsWhere(`${inSome(failed)}, which is too seldom to tell ${sides} apart`));
  }
  const pointsOf = (some: Cell[]) => some.map(({ at }) => at);
  const conditions = describeConditions(axes, {
    failed: pointsOf(failed),
    passed: pointsOf(passed),
    unknown: pointsOf([...others, ...cellsThat("untestable")]),
  });
  const summary = failsWhere(conditions ? `only ${conditions}` : `${inSome(failed)}, in no simple pattern`);
  const changes = found.map(({ cells: _, isRepeatable: __, ...change }) => change);
  return { kind: changes.length > 0 ? overallKind(changes) : "mixed", summary, changes };
}

function notesOf(cells: JudgedCell[]): string[] {
  return NO_EVIDENCE.flatMap(([outcome, what]) => {
    const [first, ...others] = cells.filter((cell) => cell.outcome === outcome);
    return first ? sentence(`${plural(1 + others.length, "environment")} ${what}: ${first.reason}`) : [];
  });
}
