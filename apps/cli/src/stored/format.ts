// How a job is kept in CUBISECT_HOME. docs/jobs.md describes the files.
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Budgets, InputError, type Job, type Plan, type Reading } from "@cubisect/model";
import type { ProcessId } from "./liveness.ts";

/** Raise it for a change that an older release would misread, and go on reading every earlier format. */
export const FORMAT = 1;

export const FILES = {
  header: "job.json",
  request: "request.json",
  plans: "plans.json",
  // The others are in the folder of each attempt, which is named by its number, from 1.
  attempt: "attempt.json",
  trials: "trials.jsonl",
  running: "running",
} as const;

export interface Header extends Pick<Job, "id" | "createdAt"> {
  format: number;
}

/** What the job's ranges meant when it started. Branches move, and new releases come out. */
export interface StoredPlans {
  /** One for each reading of a bug report that has been tried, or else one in all. */
  plans: { reading?: Reading; plan: Plan }[];
  /** The commit that stands for `WORKTREE`. */
  workTree?: string;
}

/** One process's work on a job. Only that process writes to the attempt's folder. */
export interface AttemptRecord extends Pick<Job, "state" | "verdict" | "error" | "searches" | "finishedAt"> {
  process: ProcessId;
  /** What its trials would differ by on another machine. */
  hardware: string;
  budgets: Budgets;
  /** With those of earlier attempts. Set when it ends. */
  trialCount?: number;
}

export function planFor({ plans }: StoredPlans, wanted: Reading | undefined): Plan | undefined {
  return plans.find(({ reading }) => JSON.stringify(reading) === JSON.stringify(wanted))?.plan;
}

export function jobsFolder(home: string): string {
  return join(home, "jobs");
}

export function readJson<T>(file: string): T {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    const why = error instanceof SyntaxError ? "it is damaged" : (error as NodeJS.ErrnoException).code;
    throw new InputError(`${file} cannot be read (${why}).`);
  }
}

/** A reader sees the old content or the new, whenever the writer is killed or the disk fills. */
export function replaceJson(file: string, value: object): void {
  const aside = `${file}.${process.pid}`;
  try {
    writeFileSync(aside, JSON.stringify(value));
    renameSync(aside, file);
  } finally {
    rmSync(aside, { force: true });
  }
}
