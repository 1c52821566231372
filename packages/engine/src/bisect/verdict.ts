import { type Axis, type Change, type Failure, shortName, type Verdict } from "@cubisect/model";
import { speaks } from "@cubisect/search";
import { failureOf } from "../failure/criterion.ts";
import { type Entry, unsteadyIn } from "../failure/target.ts";
import {
  beyond,
  counted,
  failing,
  howOften,
  inconclusive,
  named,
  percent,
  sentence,
  unsteadyOutput,
} from "../wording.ts";
import { changeOf, narrowedOf } from "./changes.ts";
import type { Findings, Ledger } from "./ledger.ts";
import type { Result } from "./pursue.ts";
import { firstFailureOf, remarksOn } from "./remarks.ts";
import { isEvidence } from "./tallies.ts";

/** What a search has proven, in words. */
export function verdictOf(ledger: Ledger, result: Result): Verdict {
  const failure = failureOf(result.findings.target);
  const verdict = conclude(ledger, result, failure);
  return { ...verdict, ...(failure && { failure }), notes: remarksOn(ledger, result, verdict) };
}

function conclude(ledger: Ledger, result: Result, failure: Failure | undefined): Verdict {
  const { findings, advice, spent } = result;
  const { axis } = ledger.question;
  const unsteady = unsteadyIn(entriesOf(findings), findings.target);
  if (unsteady) return unsteadyOutput(unsteady.trial.candidate);

  const changes = advice.boundaries.map((boundary) => changeOf(ledger, findings, boundary));
  const speaking = entriesOf(findings).filter(({ trial }) => isEvidence(trial));
  if (advice.ruledOut !== undefined) return neverFails(ledger, speaking, findings, advice.ruledOut);
  if (advice.isFluke) {
    const { candidate = "" } = speaking.find(({ trial }) => trial.outcome === "fail")?.trial ?? {};
    return inconclusive(
      `It failed once in ${speaking.length} runs, with ${named(axis, candidate)}, which is too seldom to bisect: ${failure?.message}`,
    );
  }
  if (advice.unrelenting !== undefined) return twoRates(ledger, findings, advice.unrelenting, failure);
  if (spent || advice.open.length > 0) return unfinished(ledger, result);
  if (changes.length > 0) {
    const kind = changes.some((change) => change.kind === "regression") ? "regression" : "fix";
    return { kind, summary: summaryOf(axis, changes, asFirstSeen(result, failure)), changes, notes: [] };
  }
  if (speaking.length > 0) return alwaysFails(ledger, speaking, findings, failure);
  const { candidate = "", reason } = entriesOf(findings).at(-1)?.trial ?? {};
  return inconclusive(`No candidate gave any evidence; ${named(axis, candidate)}: ${reason}`);
}

function entriesOf({ entries }: Findings): Entry[] {
  return [...entries.values()].flat().sort((a, b) => a.position - b.position);
}

/** Output may change again later, so it is quoted as the first change left it. */
function asFirstSeen(result: Result, failure: Failure | undefined): Failure | undefined {
  if (failure?.kind !== "output") return failure;
  const first = firstFailureOf(result, result.advice.boundaries[0]?.to);
  return { ...failure, message: first?.reason ?? failure.message };
}

function summaryOf(axis: Axis, changes: Change[], failure: Failure | undefined): string {
  const clauses = changes.map(({ kind, from, to, suspects, rate }, index) => {
    const [first = to, last = to] = [suspects[0], suspects.at(-1)];
    const where =
      suspects.length > 1
        ? `one of ${counted(axis, suspects.length)} (${shortName(first)} to ${shortName(last)})`
        : named(axis, to);
    const does = `${failing(failure)}${howOften(rate)}`;
    if (kind === "fix")
      return index === 0
        ? `${does} up to ${named(axis, from)}, and is fixed in ${where}`
        : `is fixed in ${where}`;
    return index === 0
      ? `works with ${named(axis, from)}, and ${does} from ${where}`
      : `breaks again in ${where}`;
  });
  return sentence(`It ${clauses.join(", then ")}: ${failure?.message}`);
}

function unfinished(ledger: Ledger, result: Result): Verdict {
  const { axis } = ledger.question;
  const { advice, findings, spent } = result;
  const narrowed = narrowedOf(ledger, result);
  const why = spent ? `The search ran out of ${spent}` : "The trials that could settle it gave no evidence";
  const isNarrowed = narrowed && advice.open.length > 0;
  const where = isNarrowed
    ? `, with ${counted(axis, narrowed.candidates)} left, after ${shortName(narrowed.from)} and up to ${shortName(narrowed.to)}`
    : " before it could say whether anything changed";
  const changes =
    advice.open.length > 0 ? advice.boundaries.map((one) => changeOf(ledger, findings, one)) : [];
  return { ...inconclusive(why + where), changes, narrowed };
}

function neverFails(ledger: Ledger, speaking: Entry[], findings: Findings, ruledOut: number): Verdict {
  const tested = testedIn(ledger, speaking, findings);
  const hasRun = speaking.some(({ trial }) => trial.observation.stage === "run");
  const verdict = { kind: "never-fails" as const, changes: [], notes: [] };
  if (!hasRun || findings.evidence.certain)
    return { ...verdict, summary: sentence(`It builds with ${tested}`) };
  const does = ledger.investigation.request.outputChanges ? "prints the same" : "never failed";
  const summary = `It ${does} with ${tested}; a failure in ${percent(ruledOut)} of runs or more would have shown at either end`;
  return { ...verdict, summary: sentence(summary), ruledOut };
}

function alwaysFails(ledger: Ledger, speaking: Entry[], findings: Findings, failure?: Failure): Verdict {
  const { axis } = ledger.question;
  const first = speaking.find(({ position }) => position >= (axis.oldEnd ?? 0)) ?? speaking[0];
  const hidden = entriesOf(findings).findLast(
    ({ position, trial }) => trial.outcome === "other-failure" && position < (speaking[0]?.position ?? 0),
  );
  if (first && hidden && axis.oldEnd !== undefined) {
    const [from, to] = [ledger.idOf(axis.oldEnd), first.trial.candidate];
    const summary =
      `It ${failing(failure)} from ${named(axis, to)} at the latest (${failure?.message}), but nothing older works: ` +
      `${shortName(hidden.trial.candidate)} fails in another way (${hidden.trial.reason})`;
    return { ...inconclusive(summary), narrowed: { from, to, candidates: first.position - axis.oldEnd } };
  }
  const rate = {
    failures: speaking.filter(({ trial }) => trial.outcome === "fail").length,
    runs: speaking.length,
  };
  const summary =
    `It ${failing(failure)}${howOften(rate)} with ${testedIn(ledger, speaking, findings)}, ` +
    `so the program itself is the likely cause: ${failure?.message}`;
  return { kind: "always-fails", summary: sentence(summary), changes: [], rate, notes: [] };
}

function twoRates(ledger: Ledger, findings: Findings, end: number, failure?: Failure): Verdict {
  const failures = findings.evidence.tallies.get(end)?.failures;
  const name = named(ledger.question.axis, ledger.idOf(ledger.memberOf(end, findings)));
  return inconclusive(
    `It ${failing(failure)} in all ${failures} runs with ${name}, and only now and then elsewhere, so there may be two causes ` +
      `(${failure?.message}). Hunt one with --match, or have the reproducer retry so that only a steady failure counts`,
  );
}

/** "all 12 toolkits tested, 12.0.76 to 13.2.51". */
function testedIn({ question }: Ledger, speaking: Entry[], { evidence }: Findings): string {
  const [first = "", ...rest] = new Set(speaking.map(({ trial }) => trial.candidate));
  const last = rest.at(-1);
  if (!last) return `${named(question.axis, first)}, the only one that could be tested`;
  const all = rest.length === 1 ? "the" : "all";
  const isSilent = (end?: number) => end !== undefined && !speaks(evidence.tallies.get(end));
  const gaps = beyond(isSilent(evidence.oldEnd), isSilent(evidence.newEnd));
  return `${all} ${counted(question.axis, rest.length + 1)} tested, ${shortName(first)} to ${shortName(last)}${gaps}`;
}
