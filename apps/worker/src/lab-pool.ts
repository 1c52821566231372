import type { Workshop } from "@cubisect/lab";
import type { JobRequest, Lab } from "@cubisect/model";
import { readOwner, readRequest, type Store } from "@cubisect/store";

const IDLE_MS = 60_000;

interface OpenLab {
  jobId: string;
  lab: ReturnType<Workshop["lab"]>;
  users: number;
  lastUsed: number;
}

/** This worker's lab for each job. A lab holds the job's checkouts, so it stays open between trials. */
export class LabPool {
  readonly #kept = new Map<string, OpenLab>();

  constructor(
    private readonly store: Store,
    private readonly workshop: Workshop,
  ) {}

  /** Runs `work` with the job's lab. A new lab gets the `given` request, or else the stored one. */
  async using<T>(
    jobId: string,
    arch: string | undefined,
    given: JobRequest | undefined,
    work: (lab: Lab) => Promise<T>,
  ): Promise<T> {
    const key = `${jobId} ${arch}`;
    let kept = this.#kept.get(key);
    if (!kept) {
      const [request, owner] = await Promise.all([given ?? this.#read(jobId), readOwner(this.store, jobId)]);
      kept = this.#kept.get(key) ?? {
        jobId,
        lab: this.workshop.lab({ ...request, arch: request.arch ?? arch }, owner),
        users: 0,
        lastUsed: 0,
      };
      this.#kept.set(key, kept);
    }
    kept.users++;
    try {
      return await work(kept.lab);
    } finally {
      kept.users--;
      kept.lastUsed = Date.now();
    }
  }

  /** Closes the labs that have been idle for long, or whose jobs are no longer running. */
  async closeIdle(): Promise<void> {
    const ids = [...this.#kept.values()].filter(({ users }) => users === 0).map(({ jobId }) => jobId);
    if (ids.length === 0) return;
    const over = await this.store.db.job.findMany({
      where: { id: { in: ids }, state: { not: "running" } },
      select: { id: true },
    });
    await this.#close(
      ({ jobId, lastUsed }) => over.some(({ id }) => id === jobId) || Date.now() - lastUsed > IDLE_MS,
    );
  }

  close(): Promise<void> {
    return this.#close(() => true);
  }

  async #read(jobId: string): Promise<JobRequest> {
    // The job may name a repository that was allowed only a moment ago.
    await this.store.loadPolicy();
    return readRequest(this.store, jobId);
  }

  async #close(unwanted: (kept: OpenLab) => boolean): Promise<void> {
    for (const [key, kept] of this.#kept) {
      if (kept.users > 0 || !unwanted(kept)) continue;
      this.#kept.delete(key);
      await kept.lab.close();
    }
  }
}
