import { type Axis, required, shortName, splitFlags, suspectsAt } from "@cubisect/model";
import { named, suspectsPhrase } from "@cubisect/wording";
import { isOrdered } from "./cells.ts";
import { type Transition, transitionsAlong } from "./transitions.ts";

/** One candidate of each axis. */
type Point = string[];

export interface Points {
  failed: Point[];
  passed: Point[];
  /** Those that gave no evidence. */
  unknown: Point[];
}

/** On one axis: the candidates that fail, and those that pass when all else is the same. */
interface Condition {
  axis: Axis;
  fails: Set<string>;
  passes: Set<string>;
  /** The candidates that gave no evidence on a line along which the behaviour changes. */
  gaps: Set<string>;
}

/** More alternatives or stretches than this are better read from the matrix. */
const MOST_CLAUSES = 3;
const CLAUSE_ORDER: Axis["kind"][] = ["flags", "gpu", "image", "toolkit", "lockfiles", "package", "commit"];

/**
 * The conditions under which it fails, such as "with --check-bounds=no, from 5.8.0", if they are simple enough.
 */
export function describeConditions(axes: Axis[], points: Points): string | undefined {
  let boxes: Condition[][] = [];
  let left = points.failed;
  for (let seed = left.at(-1); seed; seed = left.at(-1)) {
    const box = widen(axes, seed, points);
    const holds = (id: string, index: number) => box[index]?.fails.has(id);
    const isCovered = (other: Condition[]) =>
      other.every(({ fails }, index) => [...fails].every((id) => holds(id, index)));
    boxes = [...boxes.filter((other) => !isCovered(other)), box];
    if (boxes.length > MOST_CLAUSES) return undefined;
    left = left.filter((point) => !point.every(holds));
  }
  const alternatives = boxes.map((box) =>
    box
      .filter(({ passes }) => passes.size > 0)
      .sort((a, b) => CLAUSE_ORDER.indexOf(a.axis.kind) - CLAUSE_ORDER.indexOf(b.axis.kind))
      .map((condition) => clauseOf(condition, axes.filter(isOrdered).length > 1)),
  );
  if (alternatives.some((clauses) => clauses.length === 0 || clauses.includes(undefined))) return undefined;
  return alternatives.map((clauses) => clauses.join(", ")).join("; or ");
}

/** Grows a box of the matrix around one failing point, an axis at a time, as far as it holds no pass. */
function widen(axes: Axis[], seed: Point, { failed, passed, unknown }: Points): Condition[] {
  const box = seed.map((id) => new Set([id]));
  const beside = (points: Point[], index: number) =>
    new Set(
      points
        .filter((point) => point.every((id, other) => other === index || box[other]?.has(id)))
        .flatMap((point) => point.slice(index, index + 1)),
    );
  for (const index of axes.keys()) {
    const passes = beside(passed, index);
    box[index] = new Set([...beside(failed, index)].filter((id) => !passes.has(id)));
  }
  return axes.map((axis, index) => {
    const lineOf = (point: Point) => JSON.stringify(point.toSpliced(index, 1));
    const [failingLines, passingLines] = [new Set(failed.map(lineOf)), new Set(passed.map(lineOf))];
    const gaps = unknown.filter(
      (point) => failingLines.has(lineOf(point)) && passingLines.has(lineOf(point)),
    );
    return { axis, fails: new Set(box[index]), passes: beside(passed, index), gaps: beside(gaps, index) };
  });
}

function clauseOf(condition: Condition, needsName: boolean): string | undefined {
  const { axis, fails } = condition;
  if (axis.kind === "gpu") return `on ${[...fails].join(" or ")}`;
  return axis.kind === "flags" ? flagsClause(condition) : versionsClause(condition, needsName);
}

/** Names the individual flags that make the difference, if there are any. */
function flagsClause({ fails, passes }: Condition): string {
  const [failing, passing] = [[...fails].map(splitFlags), [...passes].map(splitFlags)];
  const only = (these: string[][], those: string[][]) =>
    (these[0] ?? []).filter(
      (flag) => these.every((set) => set.includes(flag)) && !those.some((set) => set.includes(flag)),
    );
  const [needed, curing] = [only(failing, passing), only(passing, failing)];
  if (needed.length > 0) return `with ${needed.join(" ")}`;
  if (curing.length > 0) return `without ${curing.join(" ")}`;
  return `with ${[...fails].map((flags) => flags.trim() || "no flags").join(" or ")}`;
}

/** "from 5.8.0", "up to 5.7.3", "from one of 3 releases (5.7.1 to 5.7.3) to 5.8.0". */
function versionsClause({ axis, fails, passes, gaps }: Condition, needsName: boolean): string | undefined {
  const failing = axis.candidates.map(({ id }) => {
    if (fails.has(id)) return true;
    return passes.has(id) && !gaps.has(id) ? false : undefined;
  });
  const idOf = (at: number) => required(axis.candidates[at], "A candidate").id;
  const name = (at: number) => (needsName || axis.kind === "commit" ? named(axis, idOf(at)) : idOf(at));
  const several = ({ from, to, suspects }: Transition) => {
    const place = { from: idOf(from), to: idOf(to), suspects: suspectsAt(axis, suspects) };
    return place.suspects.length > 1 ? suspectsPhrase(axis, place) : undefined;
  };

  const transitions = transitionsAlong(axis, failing);
  const stretches = transitions.flatMap((transition, index) => {
    const unsure = several(transition);
    if (transition.kind === "fix") {
      if (transitions[index - 1]?.kind === "regression") return [];
      return unsure ? `until ${unsure}` : `up to ${name(transition.from)}`;
    }
    const start = `from ${unsure ?? name(transition.to)}`;
    const fix = transitions[index + 1];
    if (fix?.kind !== "fix") return start;
    if (several(fix)) return `${start} until ${several(fix)}`;
    return !unsure && fix.from === transition.to
      ? `with ${name(fix.from)}`
      : `${start} to ${shortName(idOf(fix.from))}`;
  });
  return stretches.length > 0 && stretches.length <= MOST_CLAUSES ? stretches.join(" and ") : undefined;
}
