import { type Outcome, type SearchView, shortName, type Trial } from "@cubisect/model";
import { legendOf, markOf, type Paint, printable } from "./style.ts";

/** A candidate that was run several times is marked with the first of these that any run gave. */
const PRECEDENCE: Outcome[] = ["fail", "pass", "other-failure", "untestable"];
const BARS = "▁▂▃▄▅▆▇█";
const MAX_MARKS = 40;

interface Point {
  position: number;
  outcome?: Outcome;
  value?: number;
}

export interface Strip {
  /** The axis, its ends, and a mark for each candidate between them. */
  cells: [string, string];
  legend: string[];
}

export function stripOf(
  search: SearchView,
  trials: Trial[],
  metric: string | undefined,
  paint: Paint,
): Strip {
  const points = pointsOf(search, trials, metric);
  const values = points.flatMap(({ value }) => value ?? []);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const draw = ({ outcome, value }: Point) => {
    if (value !== undefined) return paint.cyan(BARS[Math.round(((value - low) / (high - low || 1)) * 7)]);
    return outcome ? markOf(outcome, paint) : paint.dim("·");
  };
  const shown = search.total <= MAX_MARKS ? points : points.filter(({ outcome }) => outcome);
  const marks = shown.flatMap((point, at) => {
    const followsGap = point.position > (shown[at - 1]?.position ?? -1) + 1;
    return followsGap ? [paint.dim("·"), draw(point)] : [draw(point)];
  });
  const [first, last] = [search.points[0], search.points.at(-1)].map(
    (point) => point && printable(shortName(point.candidate)),
  );
  const outcomes = points.flatMap(({ outcome, value }) => (outcome && value === undefined ? outcome : []));
  return {
    cells: [
      paint.dim(printable(search.axis)),
      [first, marks.join(marks.length > MAX_MARKS ? "" : " "), last].join("  "),
    ],
    legend: [
      ...(metric && values.length > 0 ? [`${BARS[0]}${BARS[7]} ${printable(metric)}`] : []),
      ...legendOf(outcomes),
      ...(points.filter(({ outcome }) => outcome).length < search.total ? ["· not tested"] : []),
    ],
  };
}

function pointsOf({ level, points }: SearchView, trials: Trial[], metric: string | undefined): Point[] {
  const byCandidate = new Map<string, Trial[]>(points.map(({ candidate }) => [candidate, []]));
  for (const trial of withoutStale(trials.filter((one) => one.level === level)))
    byCandidate.get(trial.candidate)?.push(trial);
  return points.map(({ candidate, position }) => {
    const own = byCandidate.get(candidate) ?? [];
    const values = own
      .flatMap(({ metrics }) => (metric ? (metrics[metric] ?? []) : []))
      .sort((a, b) => a - b);
    const outcome = PRECEDENCE.find((outcome) => own.some((trial) => trial.outcome === outcome));
    return { position, outcome, value: values[values.length >> 1] };
  });
}

/** Once a clean tree has disagreed with a reused one, any reused tree may have been stale. */
function withoutStale(trials: Trial[]): Trial[] {
  const clean = trials.filter(({ observation }) => !observation.reusedTree);
  const isContradicted = ({ observation, candidate, outcome }: Trial) => {
    const own = observation.reusedTree ? clean.filter((trial) => trial.candidate === candidate) : [];
    return own.length > 0 && own.every((trial) => trial.outcome !== outcome);
  };
  return trials.some(isContradicted) ? clean : trials;
}
