export interface Sample {
  position: number;
  /** Infinite where the run was too slow to be measured. */
  value: number;
  /** Samples of one round were taken interleaved, so a machine that drifts treats them alike. */
  round: number;
}

/** All that has been measured along an axis of `count` candidates. */
export interface Series {
  count: number;
  samples: readonly Sample[];
  /** Candidates that give no value. */
  untestable: ReadonlySet<number>;
}

export interface Precision {
  /** The smallest change worth reporting, as a share. */
  minChange: number;
  /** A candidate always gives the same value, so it is sampled once. */
  exact: boolean;
}

export interface StepSettings extends Precision {
  confidence: number;
  /** How many new candidates are worth building at once. */
  parallel: number;
  /** How many samples may be taken in all. */
  budget: number;
  /** Whether some runs may have a second speed, which is worth more samples of the ends to rule out. */
  hasModes?: boolean;
}

/** A change in the metric that is real and worth reporting. */
export interface Step {
  /** The last candidate known to be at the old level, and the first known to be at the new. */
  from: number;
  to: number;
  /** The metric moves little by little from one to the other. */
  drift: boolean;
  /** What changes is the share of runs that have a second speed. */
  isOfShare?: boolean;
  /** More samples would not narrow it. */
  settled: boolean;
  confidence: number;
  levels: { from: number; to: number };
  /** The 95% interval of the new level, given the old. */
  interval: [number, number];
  /** The chance that the step lies between each pair of neighbouring tested candidates. */
  chances: { from: number; to: number; probability: number }[];
}

/** How many samples are wanted, of which candidates. */
export type Wanted = (readonly [position: number, times: number])[];

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/**
 * Orders one round. Candidates are scattered, so that a machine that warms up does not look like a trend
 * along the axis, and every other pass runs backwards (A B B A), so that steady drift cancels.
 */
export function interleave(wanted: Wanted, round: number): number[] {
  const times = new Map<number, number>();
  for (const [position, count] of wanted) times.set(position, Math.max(count, times.get(position) ?? 0));
  const scattered = [...times]
    .sort(([a], [b]) => a - b)
    .map(([position, count], index) => ({ position, count, key: (index * GOLDEN_RATIO) % 1 }))
    .sort((a, b) => a.key - b.key);
  return Array.from({ length: Math.max(0, ...times.values()) }, (_, pass) => {
    const due = scattered.filter(({ count }) => count > pass).map(({ position }) => position);
    return (round + pass) % 2 === 0 ? due : due.reverse();
  }).flat();
}
