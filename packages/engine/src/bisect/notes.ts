import { shortName } from "@cubisect/model";
import { named, sentence } from "@cubisect/wording";
import { isEvidence } from "../failure/outcome.ts";
import { changeOfOutput } from "../failure/output.ts";
import { overlapNote } from "./overlap.ts";
import type { FailureState } from "./question.ts";
import { firstFailureOf } from "./tallies.ts";

/** What a reader should know about how a pass/fail search reached its verdict. */
export function notesOf(state: FailureState, changeCount: number): string[] {
  return [
    endNote(state, "old"),
    endNote(state, "new"),
    otherFailuresNote(state),
    ...state.range.skippedNotes(),
    reuseNote(state),
    branchNote(state),
    overlapNote(state.range.entries),
    changeCount === 1 ? laterOutputNote(state) : undefined,
  ].flatMap((note) => (note ? sentence(note) : []));
}

function endNote({ range: { axis }, trialsOf, evidence, target, advice }: FailureState, side: "old" | "new") {
  const trials = trialsOf(side === "old" ? evidence.oldEnd : evidence.newEnd);
  const [first] = trials;
  if (!first || firstFailureOf(trials)) return undefined;
  const end = `The ${side} end, ${named(axis, first.candidate)},`;
  if (first.outcome === "pass" && first.reason && target.symptom && target.symptom.kind !== "output") {
    return `${end} fails in a different way (${first.reason}). The new end's failure was hunted, and that one taken for a pass`;
  }
  const [substitute] = trialsOf(side === "old" ? advice.ends?.older : advice.ends?.newer);
  if (!substitute || trials.some(isEvidence)) return undefined;
  const instead = `${shortName(substitute.candidate)} stands in for it`;
  const reason = first.reason?.replace(/\.$/, "");
  if (first.outcome === "untestable") return `${end} could not be tested (${reason}), so ${instead}`;
  const lead = side === "old" && target.symptom ? "The new end's failure was hunted, and " : "So ";
  return `${end} fails in a different way (${reason}). ${lead}${instead}`;
}

function otherFailuresNote({ range: { axis }, trialsOf, evidence }: FailureState) {
  const [first, ...others] = [...evidence.tallies.keys()]
    .filter((group) => group !== evidence.oldEnd && group !== evidence.newEnd)
    .sort((a, b) => a - b)
    .flatMap((group) => trialsOf(group).find(({ outcome }) => outcome === "other-failure") ?? []);
  if (!first) return undefined;
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return `Another failure, at ${named(axis, first.candidate)}${more}, was not counted as evidence: ${first.reason}`;
}

function reuseNote({ range: { axis, misledAt } }: FailureState) {
  if (!misledAt) return undefined;
  return `At ${named(axis, misledAt)}, an incremental build and a clean one gave different results, so the search went on with clean builds. The project's build may be missing a dependency, or the test may be flaky`;
}

function branchNote({ range, evidence, advice }: FailureState) {
  const onOldBranch = advice.boundaries.find(({ to }) => !evidence.history.contains(evidence.newEnd, to));
  if (!onOldBranch) return undefined;
  const commit = shortName(range.idOf(range.groups.first(onOldBranch.to)));
  return `The ends are on different branches, and only the old end's has ${commit}: the new end never had that change`;
}

function laterOutputNote({ range: { investigation }, trialsOf, evidence, advice, target }: FailureState) {
  if (!investigation.request.outputChanges) return undefined;
  const [first, last] = [advice.boundaries[0]?.to, evidence.newEnd].map(trialsOf).map(firstFailureOf);
  if (!first || !last || !changeOfOutput(last.observation, first.observation, target.noise)) return undefined;
  return `The new end prints something else again. To find that change, bisect from ${shortName(first.candidate)}`;
}
