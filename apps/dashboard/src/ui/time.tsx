import { roughly } from "@cubisect/wording";
import { sharedValue } from "../service/shared-value.ts";
import { capitalised, duration } from "./format.ts";

const now = sharedValue(Date.now());
setInterval(() => now.set(Date.now()), 1000);

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function exactTime(time: string): string {
  return exact.format(new Date(time));
}

function useSecondsSince(time: string): number {
  return Math.max(1, Math.round((now.useValue() - Date.parse(time)) / 1000));
}

export function Ago({ time }: { time: string }) {
  const seconds = useSecondsSince(time);
  return (
    <time dateTime={time} title={exactTime(time)}>
      {seconds < 10 ? "just now" : `${duration(seconds)} ago`}
    </time>
  );
}

export function Elapsed({ since }: { since: string }) {
  return duration(useSecondsSince(since));
}

/** It shows nothing once the time has passed. */
export function TimeLeft({ until }: { until: string }) {
  const seconds = (Date.parse(until) - now.useValue()) / 1000;
  return seconds > 0 && <span>{capitalised(roughly(seconds))} left</span>;
}
