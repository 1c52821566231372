import { randomBytes } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { InputError, type Job, type JobRequest, MachineError, type Progress } from "@cubisect/model";
import {
  type AttemptRecord,
  FILES,
  FORMAT,
  type Header,
  jobsFolder,
  replaceJson,
  type StoredPlans,
} from "./format.ts";
import { thisProcess } from "./liveness.ts";
import type { StoredJob } from "./stored-job.ts";

const HEARTBEAT_MS = 250;

export interface Start {
  request: JobRequest;
  hardware: string;
  /** Called once if the disk refuses a write. The job goes on, and the write is tried again. */
  warn(message: string): void;
}

/** This process's work on a stored job: it keeps each trial as it ends, and notices `cubisect cancel`. */
export class Attempt {
  readonly #folder: string;
  readonly #cancelled = new AbortController();
  readonly #heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS).unref();
  #unsaved = "";
  #savedBytes = 0;
  #hasChanged = false;
  #hasWarned = false;

  private constructor(
    readonly header: Header,
    private readonly jobFolder: string,
    private readonly number: number,
    private record: AttemptRecord,
    private readonly warn: Start["warn"],
  ) {
    this.#folder = join(jobFolder, String(number));
  }

  static first(home: string, start: Start): Attempt {
    const header = {
      format: FORMAT,
      id: randomBytes(6).toString("hex"),
      createdAt: new Date().toISOString(),
    };
    const folder = join(jobsFolder(home), header.id);
    const record = recordOf(start, { verdict: null, searches: [] });
    createFolder(folder, (aside) => {
      writeFileSync(join(aside, FILES.header), JSON.stringify(header));
      writeFileSync(join(aside, FILES.request), JSON.stringify(start.request));
      mkdirSync(join(aside, "1"));
      fillAttempt(join(aside, "1"), record);
    });
    return new Attempt(header, folder, 1, record, start.warn);
  }

  /** Of several processes that would follow the same attempt, only one can create the next folder. */
  static after(job: StoredJob, last: AttemptRecord & { number: number }, start: Start): Attempt {
    const folder = join(job.folder, String(last.number + 1));
    const record = recordOf(start, last);
    try {
      createFolder(folder, (aside) => fillAttempt(aside, record));
    } catch (error) {
      throw existsSync(folder)
        ? new InputError(`Another process has just resumed job ${job.header.id}.`)
        : error;
    }
    // A process on another machine may have been taken for dead when it was only suspended.
    job.requestStop(last.number);
    return new Attempt(job.header, job.folder, last.number + 1, record, start.warn);
  }

  get cancelled(): AbortSignal {
    return this.#cancelled.signal;
  }

  keepPlans(plans: StoredPlans): void {
    try {
      replaceJson(join(this.jobFolder, FILES.plans), plans);
    } catch (error) {
      throw notKept(this.jobFolder, error);
    }
  }

  report(progress: Progress): void {
    if (progress.type === "trial") {
      this.#unsaved += `${JSON.stringify(progress.trial)}\n`;
      this.#save();
    } else if (progress.type === "verdict") {
      this.#change({ verdict: progress.verdict });
    } else if (progress.type === "search") {
      const levels = [...this.record.searches, progress.search].map((view) => [view.level, view] as const);
      this.#change({ searches: [...new Map(levels).values()] });
    }
  }

  end({ state, verdict, error, searches, finishedAt, trials }: Job): void {
    clearInterval(this.#heartbeat);
    this.#change({ state, verdict, error, searches, finishedAt, trialCount: trials.length });
    this.#save();
    rmSync(join(this.#folder, FILES.running), { force: true });
  }

  /** Leaves no trace of an attempt that was refused, nor of the job if it was the first. */
  discard(): void {
    clearInterval(this.#heartbeat);
    const folder = this.number === 1 ? this.jobFolder : this.#folder;
    const aside = join(dirname(folder), `.discarded-${this.header.id}`);
    // A reader must not find half a folder.
    renameSync(folder, aside);
    rmSync(aside, { recursive: true });
  }

  #change(fields: Partial<AttemptRecord>): void {
    this.record = { ...this.record, ...fields };
    this.#hasChanged = true;
  }

  #beat(): void {
    if (!existsSync(join(this.#folder, FILES.running))) this.#cancelled.abort();
    this.#save();
  }

  /** Trials go first, so that no stored verdict lacks its evidence. */
  #save(): void {
    const [trials, record] = [join(this.#folder, FILES.trials), join(this.#folder, FILES.attempt)];
    try {
      utimesSync(record, new Date(), new Date());
      if (this.#unsaved) {
        if (this.#hasWarned) truncateSync(trials, this.#savedBytes);
        appendFileSync(trials, this.#unsaved);
        this.#savedBytes += Buffer.byteLength(this.#unsaved);
        this.#unsaved = "";
      }
      if (this.#hasChanged) replaceJson(record, this.record);
      this.#hasChanged = false;
    } catch (error) {
      if (!this.#hasWarned) this.warn(`${notKept(this.jobFolder, error).message} It goes on all the same.`);
      this.#hasWarned = true;
    }
  }
}

function recordOf(
  { request: { maxTrials, maxTime }, hardware }: Start,
  { verdict, searches }: Pick<Job, "verdict" | "searches">,
): AttemptRecord {
  const budgets = { maxTrials, maxTime };
  return {
    process: thisProcess(),
    hardware,
    budgets,
    state: "running",
    verdict,
    searches,
    error: null,
    finishedAt: null,
  };
}

function fillAttempt(folder: string, record: AttemptRecord): void {
  writeFileSync(join(folder, FILES.attempt), JSON.stringify(record));
  for (const name of [FILES.trials, FILES.running]) writeFileSync(join(folder, name), "");
}

/** The folder appears whole or not at all, and only its owner can read it. This fails if it exists. */
function createFolder(folder: string, fill: (aside: string) => void): void {
  let aside: string | undefined;
  try {
    mkdirSync(dirname(folder), { recursive: true });
    aside = mkdtempSync(join(dirname(folder), ".new-"));
    fill(aside);
    renameSync(aside, folder);
  } catch (error) {
    if (aside) rmSync(aside, { recursive: true, force: true });
    throw notKept(dirname(folder), error);
  }
}

function notKept(folder: string, error: unknown): MachineError {
  const { code, message } = error as NodeJS.ErrnoException;
  const why = code === "ENOSPC" || code === "EDQUOT" ? "the disk is full" : message;
  return new MachineError(`The job cannot be saved in ${folder}: ${why}.`);
}
