import {
  type Axis,
  type DetectedChange,
  type Matrix,
  type Plan,
  required,
  type Selection,
  select,
  suspectsAt,
} from "@cubisect/model";
import { groups, min, sort } from "d3-array";
import type { Subject } from "../order.ts";

export interface Cell extends Subject {
  /** One candidate of each axis, in the axes' order. */
  at: string[];
}

export type CellResult = Omit<Matrix["cells"][number], "at">;

/** Every combination of the axes' candidates. The last axis varies fastest. */
export function cellsOf({ axes, pins }: Pick<Plan, "axes" | "pins">): Cell[] {
  const combinations = axes.reduce<{ at: string[]; selection: Selection }[]>(
    (cells, axis) =>
      cells.flatMap(({ at, selection }) =>
        axis.candidates.map(({ id }) => ({ at: [...at, id], selection: select(selection, axis, id) })),
      ),
    [{ at: [], selection: pins }],
  );
  return combinations.map(({ at, selection }) => ({
    at,
    selection,
    level: "axis",
    candidate: at.join(" ") || "default",
    cell: axes.map(({ name }, index) => ({
      axis: name,
      candidate: required(at[index], "A cell's candidate"),
    })),
  }));
}

/** The matrix of the cells that have a result. `results` is in the order of `cells`. */
export function matrixOf(axes: Axis[], cells: Cell[], results: (CellResult | undefined)[]): Matrix {
  return {
    axes: axes.map(({ name, candidates }) => ({ name, candidates: candidates.map(({ id }) => id) })),
    cells: cells.flatMap(({ at }, position) => {
      const result = results[position];
      return result ? { at, ...result } : [];
    }),
  };
}

/** Whether the candidates go from old to new, so that there can be a change between two of them. */
export function isOrdered({ kind }: Axis): boolean {
  return kind !== "flags" && kind !== "gpu";
}

/** The cells along one axis, with the other axes held. */
export interface Line {
  /** For each candidate of the axis, the position of its cell. */
  positions: number[];
  /** The candidates of the other axes. */
  held: string[];
}

export function linesAlong(axisIndex: number, cells: Cell[]): Line[] {
  const heldAt = ({ at }: Cell) => at.toSpliced(axisIndex, 1);
  return groups(cells.entries(), ([, cell]) => JSON.stringify(heldAt(cell))).map(([key, own]) => ({
    positions: own.map(([position]) => position),
    held: JSON.parse(key),
  }));
}

/**
 * One change for each place on the axis, old to new. Where the suspects of several lines overlap, the change that
 * may start earliest stands for them all, and of those the narrowest.
 */
export function distinctChanges<Change extends Pick<DetectedChange, "kind" | "suspects">>(
  axis: Axis,
  changes: Change[],
): Change[] {
  const order = new Map(suspectsAt(axis, [...axis.candidates.keys()]).map((id, position) => [id, position]));
  const startOf = ({ suspects }: Change) => min(suspects, (id) => order.get(id));
  const taken = { regression: new Set<string>(), fix: new Set<string>() };
  return sort(changes, startOf, ({ suspects }) => suspects.length).filter(({ kind, suspects }) => {
    if (suspects.some((id) => taken[kind].has(id))) return false;
    for (const id of suspects) taken[kind].add(id);
    return true;
  });
}
