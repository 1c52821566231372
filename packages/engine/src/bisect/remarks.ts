import { shortName, type Trial, type Verdict } from "@cubisect/model";
import { counted, named, sentence } from "../wording.ts";
import type { Ledger } from "./ledger.ts";
import type { Result } from "./pursue.ts";
import { isEvidence } from "./tallies.ts";

/** What a reader should know of how a bisection came by its verdict. */
export function remarksOn(ledger: Ledger, result: Result, verdict: Verdict): string[] {
  const remarks = [...onEnds(ledger, result), onOtherFailures(ledger, result), onGroups(ledger, result)];
  return [...remarks, onBranches(ledger, result), onOutput(ledger, result, verdict)]
    .filter((remark) => remark !== undefined)
    .map(sentence);
}

function trialsOf({ findings }: Result, group: number | undefined): Trial[] {
  return findings.entries.get(group ?? -1)?.map(({ trial }) => trial) ?? [];
}

export function firstFailureOf(result: Result, group: number | undefined): Trial | undefined {
  return trialsOf(result, group).find(({ outcome }) => outcome === "fail");
}

function onEnds({ question: { axis } }: Ledger, result: Result): (string | undefined)[] {
  const { evidence, target } = result.findings;
  const ends = [
    { side: "old", group: evidence.oldEnd, standIn: result.advice.ends?.older },
    { side: "new", group: evidence.newEnd, standIn: result.advice.ends?.newer },
  ];
  return ends.map(({ side, group, standIn }) => {
    const [first] = trialsOf(result, group);
    if (!first) return undefined;
    const end = `The ${side} end, ${named(axis, first.candidate)},`;
    if (first.outcome === "pass" && first.reason && target.symptom?.kind !== "output" && target.symptom) {
      return `${end} fails in a different way (${first.reason}). The new end's failure was hunted, and that one taken for a pass`;
    }
    const [used] = trialsOf(result, standIn);
    if (!used || trialsOf(result, group).some(isEvidence)) return undefined;
    const instead = `${shortName(used.candidate)} stands in for it`;
    const reason = first.reason?.replace(/\.$/, "");
    if (first.outcome === "untestable") return `${end} could not be tested (${reason}), so ${instead}`;
    const hunted = side === "old" && target.symptom ? "The new end's failure was hunted, and " : "So ";
    return `${end} fails in a different way (${reason}). ${hunted}${instead}`;
  });
}

function onOtherFailures({ question: { axis } }: Ledger, result: Result): string | undefined {
  const { entries, evidence } = result.findings;
  const others = [...entries.keys()]
    .filter((group) => group !== evidence.oldEnd && group !== evidence.newEnd)
    .sort((a, b) => a - b)
    .flatMap((group) => trialsOf(result, group).find(({ outcome }) => outcome === "other-failure") ?? []);
  const [first] = others;
  if (!first) return undefined;
  const more = others.length > 1 ? ` and ${others.length - 1} more` : "";
  return `Another failure, at ${named(axis, first.candidate)}${more}, was not counted as evidence: ${first.reason}`;
}

function onGroups({ question: { axis } }: Ledger, { findings }: Result): string | undefined {
  const skipped = axis.candidates.length - findings.groups.history.size;
  if (skipped === 0) return undefined;
  const touch = skipped === 1 ? "touches" : "touch";
  return `${counted(axis, skipped)} of ${axis.candidates.length - 1} ${touch} no file that the build reads`;
}

function onBranches(ledger: Ledger, { findings, advice }: Result): string | undefined {
  const { groups, evidence } = findings;
  const aside = advice.boundaries.find(({ to }) => !evidence.history.contains(evidence.newEnd, to));
  if (!aside) return undefined;
  const commit = shortName(ledger.idOf(groups.first(aside.to)));
  return `The ends are on different branches, and only the old end's has ${commit}: the new end never had that change`;
}

function onOutput(ledger: Ledger, result: Result, { changes }: Verdict): string | undefined {
  const { advice, findings } = result;
  if (!ledger.investigation.request.outputChanges || changes.length !== 1) return undefined;
  const [first, last] = [advice.boundaries[0]?.to, findings.evidence.newEnd].map((group) =>
    firstFailureOf(result, group),
  );
  if (!first || !last || first.observation.stdoutDigest === last.observation.stdoutDigest) return undefined;
  return `The new end prints something else again. To find that change, bisect from ${shortName(first.candidate)}`;
}
