import { type Axis, type Matrix, type Plan, type Selection, select } from "@cubisect/model";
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
  return combinations.map((cell) => ({ ...cell, level: "axis", candidate: cell.at.join(" ") || "default" }));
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
