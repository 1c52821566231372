import { least as smallest } from "d3-array";
import type { Estimate } from "./estimate.ts";
import { noiseOf, type Point, type Statistics } from "./statistics.ts";

/** A stretch of tested candidates over which the metric is level, or follows one slope. */
export interface Piece {
  points: Point[];
  first: Point;
  last: Point;
  sloped: boolean;
  at(position: number): Estimate;
}

/** How much a new piece, or a slope, must lower χ² to be kept. */
const COST = { piece: 10, slope: 22 };
const FEWEST_ON_A_SLOPE = 6;

/** A weighted least-squares line, kept about its running means so that tiny noise survives rounding. */
export class Fit {
  #weight = 0;
  #noise = 0;
  #x = 0;
  #y = 0;
  #xx = 0;
  #xy = 0;
  #yy = 0;

  constructor(private readonly stats: Statistics) {}

  add(point: Point): this {
    const weight = 1 / (noiseOf(point, this.stats) + this.stats.scatter);
    const [dx, dy] = [point.position - this.#x, point.level - this.#y];
    const before = this.#weight / (this.#weight + weight);
    this.#weight += weight;
    this.#noise += weight * (1 - weight * this.stats.scatter);
    this.#x += dx * (1 - before);
    this.#y += dy * (1 - before);
    this.#xx += weight * before * dx * dx;
    this.#xy += weight * before * dx * dy;
    this.#yy += weight * before * dy * dy;
    return this;
  }

  /** χ² about the mean, or about the line. */
  misfit(sloped: boolean): number {
    return sloped ? this.#yy - this.#xy ** 2 / this.#xx : this.#yy;
  }

  /** The mean, or the line at a position. */
  estimate(position?: number): Estimate {
    const dx = position === undefined ? 0 : position - this.#x;
    const variance = 1 / this.#weight + (dx && dx ** 2 / this.#xx);
    const value = this.#y + (dx && (dx * this.#xy) / this.#xx);
    return { value, variance, noise: (variance * Math.max(0, this.#noise)) / this.#weight };
  }
}

function pieceOf(points: Point[], sloped: boolean, stats: Statistics): Piece[] {
  const [first, last] = [points[0], points.at(-1)];
  const fit = points.reduce((sofar, point) => sofar.add(point), new Fit(stats));
  const at = (position: number) => fit.estimate(sloped ? position : undefined);
  return first && last ? [{ points, first, last, sloped, at }] : [];
}

/** The cheapest way to cut the points into pieces, by dynamic programming. */
export function piecesOf(stats: Statistics): Piece[] {
  const { points } = stats;
  const best = [{ cost: 0, start: 0, sloped: false }];
  points.forEach((_, start) => {
    const before = (best[start]?.cost ?? 0) + COST.piece;
    const fit = new Fit(stats);
    points.slice(start).forEach((point, index) => {
      fit.add(point);
      const sloped = index + 1 >= FEWEST_ON_A_SLOPE && fit.misfit(true) + COST.slope < fit.misfit(false);
      const cost = before + fit.misfit(sloped) + (sloped ? COST.slope : 0);
      const end = start + index + 1;
      if (cost < (best[end]?.cost ?? Infinity)) best[end] = { cost, start, sloped };
    });
  });
  const upTo = (end: number): Piece[] => {
    const last = best[end];
    if (!last || end === 0) return [];
    return [...upTo(last.start), ...pieceOf(points.slice(last.start, end), last.sloped, stats)];
  };
  return joined(upTo(points.length), stats);
}

/** Joins neighbouring levels closer than half of --min-change, as builds of the same code can differ that much. */
function joined(pieces: Piece[], stats: Statistics): Piece[] {
  const neighbours = pieces.flatMap((left, index) => {
    const right = pieces[index + 1];
    if (!right || left.sloped || right.sloped) return [];
    const apart = Math.abs(right.at(0).value - left.at(0).value);
    return [{ index, apart, points: [...left.points, ...right.points] }];
  });
  const closest = smallest(neighbours, ({ apart }) => apart);
  if (!closest || closest.apart >= stats.least / 2) return pieces;
  return joined(pieces.toSpliced(closest.index, 2, ...pieceOf(closest.points, false, stats)), stats);
}
