import { type Axis, shortName, splitFlags } from "@cubisect/model";
import { named } from "@cubisect/wording";
import { isOrdered } from "./cells.ts";

/** One candidate of each axis. */
type Point = string[];

/** On one axis: the candidates that fail, and those that pass when all else is the same. */
interface Condition {
  axis: Axis;
  fails: Set<string>;
  passes: Set<string>;
}

/** More alternatives or stretches than this are better read from the matrix. */
const MOST_CLAUSES = 3;
const CLAUSE_ORDER: Axis["kind"][] = ["flags", "gpu", "toolkit", "package", "commit"];

/**
 * The conditions under which it fails, such as "with --check-bounds=no, from 5.8.0", if they are simple enough.
 */
export function describeConditions(axes: Axis[], failed: Point[], passed: Point[]): string | undefined {
  const alternatives: string[] = [];
  let left = failed;
  for (let seed = left.at(-1); seed; seed = left.at(-1)) {
    const conditions = widen(axes, seed, failed, passed);
    const clauses = conditions
      .filter(({ passes }) => passes.size > 0)
      .sort((a, b) => CLAUSE_ORDER.indexOf(a.axis.kind) - CLAUSE_ORDER.indexOf(b.axis.kind))
      .map((condition) => clauseOf(condition, axes.filter(isOrdered).length > 1));
    if (clauses.length === 0 || clauses.includes(undefined) || alternatives.length === MOST_CLAUSES)
      return undefined;
    alternatives.push(clauses.join(", "));
    left = left.filter((point) => !point.every((id, index) => conditions[index]?.fails.has(id)));
  }
  return alternatives.join("; or ");
}

/** Grows a box of the matrix around one failing point, an axis at a time, as far as it holds no pass. */
function widen(axes: Axis[], seed: Point, failed: Point[], passed: Point[]): Condition[] {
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
  return axes.map((axis, index) => ({ axis, fails: new Set(box[index]), passes: beside(passed, index) }));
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

function versionsClause({ axis, fails, passes }: Condition, needsName: boolean): string | undefined {
  const known = axis.candidates.map(({ id }) => id).filter((id) => fails.has(id) || passes.has(id));
  const failing = known.map((id) => fails.has(id));
  const starts = known.filter((_, index) => failing[index] && !failing[index - 1]);
  const ends = known.filter((_, index) => failing[index] && !failing[index + 1]);
  if (starts.length > MOST_CLAUSES) return undefined;
  const name = (id: string) => (needsName || axis.kind === "commit" ? named(axis, id) : id);
  const stretches = starts.map((start, index) => {
    const end = ends[index] ?? start;
    if (end === known.at(-1)) return `from ${name(start)}`;
    if (start === known[0]) return `up to ${name(end)}`;
    return start === end ? `with ${name(start)}` : `from ${name(start)} to ${shortName(end)}`;
  });
  return stretches.join(" and ");
}
