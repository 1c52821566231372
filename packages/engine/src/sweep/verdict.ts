import type { Axis, Change, JobRequest, Matrix, Outcome, Verdict } from "@cubisect/model";
import { failureOf, type Target } from "../failure/criterion.ts";
import { type Entry, unsteadyIn } from "../failure/target.ts";
import { failing, howOften, inconclusive, sentence, unsteadyOutput } from "../wording.ts";
import type { Cell } from "./cells.ts";
import { isOrdered, needsOf } from "./needs.ts";

export interface Swept {
  request: JobRequest;
  axes: Axis[];
  cells: Cell[];
  /** By the cell's position. */
  entries: ReadonlyMap<number, Entry[]>;
  target: Target;
  /** The budget that stopped the sweep early. */
  spent?: string;
}

type Judged = Cell & Pick<Matrix["cells"][number], "outcome" | "reason">;

/** Of a cell's trials, the one that says most speaks for it. */
const WEIGHT: Outcome[] = ["fail", "pass", "other-failure", "untestable"];

export function verdictOf(swept: Swept): Verdict {
  const { axes, cells, entries, target } = swept;
  const judged = cells.flatMap((cell, position) => {
    const trials = entries.get(position)?.map(({ trial }) => trial) ?? [];
    const [weightiest] = WEIGHT.flatMap((outcome) => trials.filter((trial) => trial.outcome === outcome));
    return weightiest
      ? [{ ...cell, outcome: weightiest.outcome, reason: weightiest.reason, samples: trials.length }]
      : [];
  });
  const matrix = {
    axes: axes.map(({ name, candidates }) => ({ name, candidates: candidates.map(({ id }) => id) })),
    cells: judged.map(({ selection: _, ...cell }) => cell),
  };
  return { ...conclude(swept, judged), failure: failureOf(target), matrix, notes: silencesIn(judged) };
}

function conclude(
  { request, axes, cells, entries, target, spent }: Swept,
  judged: Judged[],
): Omit<Verdict, "notes"> {
  const unsteady = unsteadyIn([...entries.values()].flat(), target);
  if (unsteady) return unsteadyOutput(unsteady.trial.candidate);
  const [failed, passed] = [
    judged.filter(({ outcome }) => outcome === "fail"),
    judged.filter(({ outcome }) => outcome === "pass"),
  ];
  const tested = environments(failed.length + passed.length);
  if (spent) {
    return inconclusive(
      `The sweep ran out of ${spent}, with ${judged.length} of ${environments(cells.length)} tested and ${failed.length} failing`,
    );
  }
  if (failed.length + passed.length === 0)
    return inconclusive(`No environment gave any evidence: ${judged.at(-1)?.reason}`);
  if (failed.length === 0) {
    const does = request.outputChanges ? "prints the same" : "passed one trial";
    return { kind: "never-fails", summary: sentence(`It ${does} in each of ${tested}`), changes: [] };
  }

  const failure = failureOf(target);
  const runs = [...entries.values()]
    .filter((own) => own.some(({ trial }) => trial.outcome === "fail"))
    .flat();
  const rate = { failures: runs.filter(({ trial }) => trial.outcome === "fail").length, runs: runs.length };
  const says = (where: string) =>
    sentence(`It ${failing(failure)}${howOften(rate)}${where}: ${failure?.message}`);
  if (passed.length === 0) {
    return { kind: "always-fails", summary: says(` in each of ${tested}`), changes: [], rate };
  }
  const needs = needsOf(
    axes,
    failed.map(({ at }) => at),
    passed.map(({ at }) => at),
  );
  const summary = says(needs ? ` only ${needs}` : ` in ${failed.length} of ${tested}, in no simple pattern`);
  const changes = firstChanges(axes, judged, request.confidence);
  const kind = changes.some((change) => change.kind === "regression")
    ? "regression"
    : (changes[0]?.kind ?? "no-change");
  return { kind, summary, changes };
}

/** The changes along the first axis of versions that has any, with the others held at the last failing cell. */
function firstChanges(axes: Axis[], judged: Judged[], confidence: number): Change[] {
  const held = judged.findLast(({ outcome }) => outcome === "fail")?.at ?? [];
  const alongEach = axes.map((axis, index) => {
    const line = judged.filter(({ at }) => at.every((id, other) => other === index || id === held[other]));
    return isOrdered(axis) ? changesAlong(axis, line, confidence) : [];
  });
  return alongEach.find((changes) => changes.length > 0) ?? [];
}

function changesAlong({ candidates }: Axis, line: Judged[], confidence: number): Change[] {
  const parentsOf = (at: number) => candidates[at]?.parents ?? (at > 0 ? [at - 1] : []);
  const speaks = (at: number) => line[at]?.outcome === "pass" || line[at]?.outcome === "fail";
  return line.flatMap((cell, at) => {
    if (!speaks(at) || parentsOf(at).some((parent) => line[parent]?.outcome === cell.outcome)) return [];
    const suspects = [at];
    let [last] = parentsOf(at);
    for (; last !== undefined && !speaks(last); [last] = parentsOf(last)) suspects.unshift(last);
    const before = line[last ?? -1];
    if (!before || before.outcome === cell.outcome) return [];
    const idOf = (position = 0) => candidates[position]?.id ?? "";
    return {
      kind: cell.outcome === "fail" ? "regression" : "fix",
      from: idOf(last),
      to: idOf(at),
      suspects: suspects.map(idOf),
      confidence,
      sides: { from: before.selection, to: cell.selection },
    };
  });
}

function silencesIn(judged: Judged[]): string[] {
  const kinds = [
    ["untestable", "could not be tested"],
    ["other-failure", "failed in another way"],
  ];
  return kinds.flatMap(([outcome, what]) => {
    const silent = judged.filter((cell) => cell.outcome === outcome);
    return silent.length > 0 ? sentence(`${environments(silent.length)} ${what}: ${silent[0]?.reason}`) : [];
  });
}

function environments(count: number): string {
  return `${count} environment${count === 1 ? "" : "s"}`;
}
