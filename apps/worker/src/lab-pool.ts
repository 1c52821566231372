import type { JobLab, Workshop } from "@cubisect/lab";
import type { ServiceLink } from "./link.ts";

const IDLE_MS = 60_000;

interface OpenLab {
  jobId: string;
  lab: JobLab;
  users: number;
  lastUsed: number;
}

/** This worker's lab for each job. A lab holds the job's checkouts, so it stays open between trials. */
export class LabPool {
  readonly #kept = new Map<string, OpenLab>();

  constructor(
    private readonly service: Pick<ServiceLink, "job" | "endedAmong">,
    private readonly workshop: Workshop,
  ) {}

  async using<T>(jobId: string, arch: string | undefined, work: (lab: JobLab) => Promise<T>): Promise<T> {
    const key = `${jobId} ${arch}`;
    let kept = this.#kept.get(key);
    if (!kept) {
      const { request, owner, hosts } = await this.service.job(jobId);
      kept = this.#kept.get(key) ?? {
        jobId,
        lab: this.workshop.lab({ ...request, arch: request.arch ?? arch }, owner, hosts),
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
    const ended = await this.service.endedAmong(ids);
    await this.#close(({ jobId, lastUsed }) => ended.includes(jobId) || Date.now() - lastUsed > IDLE_MS);
  }

  close(): Promise<void> {
    return this.#close(() => true);
  }

  async #close(unwanted: (kept: OpenLab) => boolean): Promise<void> {
    for (const [key, kept] of this.#kept) {
      if (kept.users > 0 || !unwanted(kept)) continue;
      this.#kept.delete(key);
      await kept.lab.close();
    }
  }
}
