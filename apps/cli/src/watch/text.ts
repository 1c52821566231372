import { type Alert, shortName, type Watch, type WatchPoint, type WatchSummary } from "@cubisect/model";
import { columns, formatMetric, watchOptions } from "@cubisect/report";
import type { Client } from "../client.ts";

export function watchLine({ name, title, follow, schedule, paused, nextRunAt }: WatchSummary): string {
  const next = paused ? " It is paused." : nextRunAt ? ` It is next due at ${timeOf(nextRunAt)} UTC.` : "";
  return `${name} runs ${title} on ${follow}, on the schedule ${schedule}.${next}`;
}

export function optionLines(watch: Watch): string[] {
  const options = watchOptions(watch);
  return options.length > 0 ? [`Its options: ${options.join(" ")}`] : [];
}

export function warningLines({ warning, retryAt }: WatchSummary): string[] {
  const retry = retryAt ? [`It is tried again at ${timeOf(retryAt)} UTC.`] : [];
  return warning ? [`Warning: ${warning}`, ...retry] : [];
}

export function watchTable(watches: WatchSummary[]): string[] {
  return columns([
    ["watch", "follows", "schedule", "latest", "result", "open alerts", ""],
    ...watches.map(({ name, follow, schedule, paused, lastPoint, metric, openAlerts, warning }) => [
      name,
      follow,
      paused ? "paused" : schedule,
      lastPoint?.candidate ? shortName(lastPoint.candidate) : "",
      lastPoint ? resultOf(lastPoint, metric) : "",
      String(openAlerts),
      warning ?? "",
    ]),
  ]);
}

export function pointTable(points: WatchPoint[], metric: string | null): string[] {
  return columns([
    ["time (UTC)", "candidate", "result", "job", ""],
    ...points.map((point) => [
      timeOf(point.createdAt),
      point.candidate ? shortName(point.candidate) : "",
      resultOf(point, metric),
      point.jobId ?? "",
      point.alertId === null
        ? (point.waiting ?? point.unsettled ?? point.reason ?? "")
        : `alert ${point.alertId}`,
    ]),
  ]);
}

export function alertLines({ id, watch, summary, job, acknowledgedBy }: Alert, client: Client): string[] {
  return [
    `Alert ${id} of ${watch}${acknowledgedBy ? `, acknowledged by ${acknowledgedBy}` : ""}: ${summary}`,
    `  ${job.verdict?.summary ?? job.error ?? `Its bisection is ${job.state}.`}`,
    `  ${client.address(`/jobs/${job.id}`)}`,
  ];
}

function resultOf({ outcome, value, unit, state }: WatchPoint, metric: string | null): string {
  return value === null ? (outcome ?? state) : formatMetric(value, metric ?? undefined, unit);
}

function timeOf(iso: string): string {
  return iso.slice(0, 16).replace("T", " ");
}
