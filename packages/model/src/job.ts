import * as z from "zod";
import { withReading } from "./reading.ts";
import { JobKind, JobRequest } from "./request.ts";
import { Level, Trial } from "./trial.ts";
import { Verdict } from "./verdict.ts";

export const JobState = z.enum(["queued", "running", "done", "failed", "cancelled"]);
export type JobState = z.infer<typeof JobState>;

export function hasEnded(state: JobState): boolean {
  return state !== "queued" && state !== "running";
}

const MAX_TITLE = 100;

/** A job is named after what it runs: a file, a test, or a command, which may be long. */
export function titleOf(whatRuns: string): string {
  const line = whatRuns.replace(/\s*\n\s*/g, " ").trim();
  return line.length > MAX_TITLE ? `${line.slice(0, MAX_TITLE)}…` : line;
}

/** A picture of one search, small enough to send after every trial. */
export const SearchView = z.object({
  level: Level,
  /** The axis's name. */
  axis: z.string(),
  /** How many candidates it has. */
  total: z.int(),
  /**
   * In order: all candidates, or on a long axis the tested ones and a sample of the rest. `probability` is
   * that of a change lying after the previous point, up to and including this one.
   */
  points: z.array(z.object({ candidate: z.string(), position: z.int(), probability: z.number() })),
});
export type SearchView = z.infer<typeof SearchView>;

/** What the engine tells while it works. */
export const Progress = z.discriminatedUnion("type", [
  z.object({ type: z.literal("started"), number: z.int(), level: Level, candidate: z.string() }),
  /** A started trial was cancelled, because it could no longer matter. */
  z.object({ type: z.literal("dropped"), number: z.int() }),
  /** A trial finished, or was judged anew: it replaces any other of its number. */
  z.object({ type: z.literal("trial"), trial: Trial }),
  /** Replaces the view of the same level. */
  z.object({ type: z.literal("search"), search: SearchView }),
  /** About how long the job will still take. */
  z.object({ type: z.literal("estimate"), secondsLeft: z.number() }),
  /** What is known so far. Deeper levels may follow. */
  z.object({ type: z.literal("verdict"), verdict: Verdict }),
]);
export type Progress = z.infer<typeof Progress>;

export const Job = z.object({
  id: z.string(),
  kind: JobKind,
  state: JobState,
  request: JobRequest,
  /** While the job runs, the levels that are known so far. */
  verdict: Verdict.nullable(),
  /** Why it `failed`. */
  error: z.string().nullable(),
  searches: z.array(SearchView),
  trials: z.array(Trial),
  createdAt: z.iso.datetime(),
  finishedAt: z.iso.datetime().nullable(),
});
export type Job = z.output<typeof Job>;

/** The job with the request that its verdict answers, which may be another reading of a report than the first. */
export function asAnswered<Shown extends Pick<Job, "request" | "verdict">>(job: Shown): Shown {
  return { ...job, request: withReading(job.request, job.verdict?.reading) };
}
