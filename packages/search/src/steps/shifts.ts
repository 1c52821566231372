import { pairs } from "d3-array";
import { difference, type Estimate, significanceOf } from "./estimate.ts";
import type { Piece } from "./pieces.ts";
import type { Point, Statistics } from "./statistics.ts";

/** The metric seems to change between two tested candidates: at once, or little by little. */
export interface Shift {
  drift: boolean;
  left: Piece;
  right: Piece;
  from: Point;
  to: Point;
}

export function levelsOf({ left, right, from, to }: Shift): [Estimate, Estimate] {
  return [left.at(from.position), right.at(to.position)];
}

export function sizeOf(shift: Shift): Estimate {
  return difference(...levelsOf(shift));
}

/** The part of a shift between two pieces that their slopes do not explain. */
function jumpOf({ left, right, from, to }: Shift): Estimate {
  const at = ({ position }: Point) => difference(left.at(position), right.at(position));
  const [early, late] = [at(from), at(to)];
  if (early.value * late.value < 0) return { ...early, value: 0 };
  return Math.abs(early.value) < Math.abs(late.value) ? early : late;
}

/** Every step that may be worth reporting, and every run of smaller shifts that may add up to as much. */
export function shiftsOf(pieces: Piece[], stats: Statistics): Shift[] {
  const slopes = pieces
    .filter(({ sloped }) => sloped)
    .map((piece) => ({ drift: true, left: piece, right: piece, from: piece.first, to: piece.last }));
  const gaps = pairs(pieces, (left, right) => {
    const gap = { drift: false, left, right, from: left.last, to: right.first };
    return { ...gap, drift: significanceOf(jumpOf(gap), stats) === "small" };
  });
  const noticeable = [...slopes, ...gaps]
    .filter((shift) => !shift.drift || Math.abs(sizeOf(shift).value) >= stats.least / 3)
    .sort((a, b) => a.from.position - b.from.position);

  const shifts: Shift[] = [];
  for (const shift of noticeable) {
    const last = shifts.at(-1);
    if (last?.drift && shift.drift && sizeOf(last).value * sizeOf(shift).value > 0) {
      shifts[shifts.length - 1] = { ...last, right: shift.right, to: shift.to };
    } else shifts.push(shift);
  }
  return shifts.filter((shift) => significanceOf(sizeOf(shift), stats) !== "small");
}
