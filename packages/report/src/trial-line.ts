import { type Level, shortName, type Trial, unitOf } from "@cubisect/model";
import { formatMetric, unappliedPatches } from "@cubisect/wording";
import { markOf, type Paint, printable } from "./style.ts";

/** "12.4.99", or on a level of the drill-down "commit 2807156a". */
export function trialName({ level, candidate }: { level: Level; candidate: string }): string {
  const prefix = level === "axis" ? "" : `${level === "reduction" ? "variant" : level} `;
  return printable(`${prefix}${candidate.split(" ").map(shortName).join(" ")}`);
}

/** A finished trial, as a line of a log. */
export function trialLine(trial: Trial, metric: string | undefined, paint: Paint): string {
  const { outcome, reason, metrics, observation } = trial;
  const value = metric === undefined ? undefined : metrics[metric];
  const seconds = Object.values(observation.seconds).reduce((sum, stage) => sum + stage, 0);
  const result =
    value === undefined ? outcome : formatMetric(value, metric, metric && unitOf(metric, [trial]));
  const details = [
    seconds > 0 ? `${seconds.toFixed(seconds < 1 ? 2 : 1)} s` : "cached",
    unappliedPatches(observation),
    reason,
  ]
    .filter(Boolean)
    .join("  ");
  return `${markOf(outcome, paint)} ${trialName(trial)}  ${result}  ${paint.dim(printable(details))}`;
}
