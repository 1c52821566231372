import { type Alert, shortName, type WatchPoint, type WatchSummary } from "@cubisect/model";
import { columns, formatMetric } from "@cubisect/report";
import type { Client } from "../client.ts";

export function watchLine({ name, title, follow, schedule, paused, nextRunAt }: WatchSummary): string {
  const next = paused ? " It is paused." : nextRunAt ? ` It is next due at ${timeOf(nextRunAt)} UTC.` : "";
  return `${name} runs ${title} on ${follow}, on the schedule ${schedule}.${next}`;
}

export function watchTable(watches: WatchSummary[]): string[] {
  return columns([
    ["watch", "follows", "schedule", "latest", "result", "open alerts"],
    ...watches.map(({ name, follow, schedule, paused, lastPoint, metric, openAlerts }) => [
      name,
      follow,
      paused ? "paused" : schedule,
      lastPoint?.candidate ? shortName(lastPoint.candidate) : "",
      lastPoint ? resultOf(lastPoint, metric) : "",
      String(openAlerts),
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
      point.alertId === null ? (point.reason ?? "") : `alert ${point.alertId}`,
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

function resultOf({ outcome, value, unit }: WatchPoint, metric: string | null): string {
  return value === null ? (outcome ?? "under way") : formatMetric(value, metric ?? undefined, unit);
}

function timeOf(iso: string): string {
  return iso.slice(0, 16).replace("T", " ");
}
