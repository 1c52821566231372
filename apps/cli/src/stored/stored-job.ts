import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError, type Job, JobRequest, type Trial } from "@cubisect/model";
import {
  type AttemptRecord,
  FILES,
  FORMAT,
  type Header,
  jobsFolder,
  readJson,
  type StoredPlans,
} from "./format.ts";
import { isAlive } from "./liveness.ts";

const SHORTEST_ID = 4;
const KILLED = "Its process ended before it could record the end of the job.";

export function jobIdsIn(home: string): string[] {
  const folder = jobsFolder(home);
  return existsSync(folder) ? readdirSync(folder).filter((name) => /^[0-9a-f]+$/.test(name)) : [];
}

/** As for a commit, the start of an id is enough. */
export function findJob(home: string, given: string): StoredJob {
  const start = given.trim().toLowerCase();
  const ids = start.length < SHORTEST_ID ? [] : jobIdsIn(home).filter((id) => id.startsWith(start));
  const [id, another] = ids;
  if (another) throw new InputError(`Several jobs start with ${given}: ${ids.join(", ")}.`);
  if (id) return new StoredJob(join(jobsFolder(home), id));
  throw new InputError(
    `There is no job ${given} in ${home}. \`cubisect jobs\` lists them, and a service's jobs need --server.`,
  );
}

/** Reads a job's folder, which its process may be writing to meanwhile. */
export class StoredJob {
  readonly header: Header;

  constructor(readonly folder: string) {
    this.header = readJson<Header>(join(folder, FILES.header));
    if (this.header.format === FORMAT) return;
    throw new InputError(
      `${folder} was written by a newer cubisect, in format ${this.header.format}. Update this one.`,
    );
  }

  /** The latest attempt. If its process is gone, it is shown as failed. */
  attempt(): AttemptRecord & { number: number } {
    const number = Math.max(1, ...this.#attempts());
    const file = join(this.folder, String(number), FILES.attempt);
    const first = readJson<AttemptRecord>(file);
    const { mtime } = statSync(file);
    if (first.state !== "running" || isAlive(first.process, mtime.getTime())) return { ...first, number };
    // It may have ended in good order since the file was read.
    const last = readJson<AttemptRecord>(file);
    if (last.state !== "running") return { ...last, number };
    return { ...last, number, state: "failed", error: KILLED, finishedAt: mtime.toISOString() };
  }

  /** The job without its trials, which take much longer to read. */
  outline(attempt = this.attempt()): Omit<Job, "trials"> {
    const { id, createdAt } = this.header;
    const { state, verdict, error, searches, finishedAt, budgets } = attempt;
    // Parsing gives the options of later releases their defaults.
    const parsed = JobRequest.safeParse({
      ...readJson<object>(join(this.folder, FILES.request)),
      ...budgets,
    });
    if (!parsed.success)
      throw new InputError(`Job ${id} has options that this cubisect does not know. Update it.`);
    const request = parsed.data;
    return { id, kind: request.kind, state, request, verdict, error, searches, createdAt, finishedAt };
  }

  /** Trials are read last, so that a job that has ended comes with all of them. */
  read(attempt = this.attempt()): Job {
    return { ...this.outline(attempt), trials: this.trials() };
  }

  /** A trial that was judged anew is written again, and the later line holds. */
  trials(): Trial[] {
    const all = this.#attempts().flatMap((number) =>
      trialsIn(join(this.folder, String(number), FILES.trials)),
    );
    return [...new Map(all.map((trial) => [trial.number, trial])).values()].sort(
      (a, b) => a.number - b.number,
    );
  }

  plans(): StoredPlans {
    const file = join(this.folder, FILES.plans);
    return existsSync(file) ? readJson<StoredPlans>(file) : { plans: [] };
  }

  /** Tells the attempt's process to stop. Removing a file works from any machine, and on a full disk. */
  requestStop(attempt: number): void {
    rmSync(join(this.folder, String(attempt), FILES.running), { force: true });
  }

  #attempts(): number[] {
    const names = readdirSync(this.folder).filter((name) => /^\d+$/.test(name));
    return names.map(Number).sort((a, b) => a - b);
  }
}

/** A line that was cut short is left out, and its trial will be made again. */
function trialsIn(file: string): Trial[] {
  const bytes = readFileSync(file);
  const trials: Trial[] = [];
  // The whole file may be longer than a string can be.
  for (
    let start = 0, end = bytes.indexOf("\n");
    end >= 0;
    start = end + 1, end = bytes.indexOf("\n", start)
  ) {
    try {
      trials.push(JSON.parse(bytes.toString("utf8", start, end)));
    } catch {}
  }
  return trials;
}
