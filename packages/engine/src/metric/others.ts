import { type JobRequest, METRICS, type Trial } from "@cubisect/model";
import { formatMetric, formatRatio } from "@cubisect/wording";
import { median, quantile } from "d3-array";

/** What the probe measures in every run, whichever metric was asked for. */
const OF_THE_GPU = METRICS.filter(({ exclusive }) => exclusive === "gpu").map(({ name }) => name);

/** With this many runs on each side, chance all but never sets them apart. */
const FEWEST_RUNS = 5;

export interface MovedMetric {
  name: string;
  /** "from 2 ms to 2.14 ms (+7.0%)". */
  how: string;
}

/** The GPU's other metrics that differ by `--min-change` between two candidates, and clearly by more than their noise. */
export function otherMovedMetrics(
  { metric, minChange }: JobRequest,
  before: Trial[],
  after: Trial[],
): MovedMetric[] {
  return OF_THE_GPU.filter((name) => name !== metric).flatMap((name) => {
    const [old, now] = [before, after].map((trials) =>
      spreadOf(trials.flatMap(({ metrics }) => metrics[name] ?? [])),
    );
    if (!old || !now) return [];
    const shift = Math.abs(now.level - old.level);
    if (shift < minChange * old.level || shift <= 2 * (old.width + now.width)) return [];
    const ratio = old.level > 0 ? ` (${formatRatio(now.level / old.level)})` : "";
    return [
      { name, how: `from ${formatMetric(old.level, name)} to ${formatMetric(now.level, name)}${ratio}` },
    ];
  });
}

/** The width is that of the middle half, which spikes leave alone. */
function spreadOf(values: number[]): { level: number; width: number } | undefined {
  const [level, low, high] = [median(values), quantile(values, 0.25), quantile(values, 0.75)];
  if (values.length < FEWEST_RUNS || level === undefined || low === undefined || high === undefined)
    return undefined;
  return { level, width: high - low };
}
