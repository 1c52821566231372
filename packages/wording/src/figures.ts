import { metricNamed } from "@cubisect/model";

const TIME_UNITS = [
  [1, "s"],
  [1e-3, "ms"],
  [1e-6, "µs"],
  [1e-9, "ns"],
] as const;

/** A metric's value in a sentence that names the metric, and so says if it is in bytes: "472.3 µs", "88". */
export function formatAmount(value: number, metric: string, unit?: string): string {
  return metricNamed(metric).unit === "B" ? formatNumber(value) : formatMetric(value, metric, unit);
}

/** A metric's value where it stands alone: "472.3 µs", "88 B". `given` is the unit of a metric that is not in the table. */
export function formatMetric(value: number, metric: string | undefined, given?: string): string {
  const unit = (metric && metricNamed(metric).unit) || given;
  if (unit === "s") return formatSeconds(value);
  return unit ? `${formatNumber(value)} ${unit}` : formatNumber(value);
}

export function formatSeconds(seconds: number): string {
  const fitting = TIME_UNITS.find(([size]) => Math.abs(seconds) >= size);
  if (!fitting) return `${formatNumber(seconds)} s`;
  const [size, unit] = fitting;
  return `${Number.isInteger(seconds) ? seconds : Number((seconds / size).toPrecision(4))} ${unit}`;
}

/** An estimate, no finer than it deserves: "about 40 s", "about 3 min", "about 1.5 h". */
export function roughly(seconds: number): string {
  if (seconds < 55) return `about ${Math.max(1, Number(seconds.toPrecision(1)))} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 85) return `about ${minutes < 15 ? minutes : 5 * Math.round(minutes / 5)} min`;
  return `about ${Math.round(minutes / 30) / 2} h`;
}

export function formatBytes(bytes: number): string {
  return `${formatNumber(bytes)} B`;
}

function formatNumber(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(4)));
}

/** 1.07 → "+7.0%". */
export function formatRatio(ratio: number): string {
  return `${ratio < 1 ? "−" : "+"}${Math.abs(100 * (ratio - 1)).toFixed(1)}%`;
}

/** The ratio of a value to `from`, with the sign of the change: from −10, −5 is half as large and "+50.0%". */
export function formatChange(ratio: number, from: number): string {
  return formatRatio(from < 0 ? 2 - ratio : ratio);
}

/** The size of a share, without its sign: "1.02%", "633%". */
export function formatPercent(share: number): string {
  return `${Number(Math.abs(100 * share).toPrecision(3))}%`;
}

/** The lowest failure rate that was ruled out. It is rounded up, so that it claims no more than was shown. */
export function formatRuledOutRate(rate: number): string {
  return `${Math.ceil(100 * rate - 1e-9)}%`;
}

/** A confidence is rounded down, so that it claims no more than was shown. */
export function formatConfidence(confidence: number): string {
  return `${Math.min(999, Math.floor(confidence * 1000 + 1e-9)) / 10}%`;
}
