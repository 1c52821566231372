import type { Level, Progress, SearchView } from "@cubisect/model";
import {
  type Hardware,
  type Lease,
  type Log,
  noteHardware,
  noteWaiting,
  recordProgress,
  type Store,
} from "@cubisect/store";
import { retryDatabase } from "./retry.ts";

/** Stores one job's progress in order, in the background. Writes are retried through a database outage. */
export class Recorder {
  readonly #searches = new Map<Level, SearchView>();
  readonly #reasons = new Map<symbol, string>();
  readonly #unwritten: Progress[] = [];
  #writing = Promise.resolve();

  constructor(
    private readonly store: Store,
    readonly lease: Lease,
    private readonly log: Log,
    private readonly signal: AbortSignal,
  ) {}

  report(progress: Progress): void {
    if (progress.type === "search") this.#searches.set(progress.search.level, progress.search);
    if (this.#unwritten.push(progress) > 1) return;
    let batch: Progress[] | undefined;
    this.#write(() => {
      batch ??= this.#unwritten.splice(0);
      return recordProgress(this.store, this.lease, batch, [...this.#searches.values()]);
    });
  }

  keepHardware(hardware: Hardware): void {
    this.#write(() => noteHardware(this.store, this.lease, hardware));
  }

  /** Returns a setter for one task's reason to wait; undefined clears it. The job shows the oldest reason. */
  waiter(): (reason: string | undefined) => void {
    const task = Symbol();
    return (reason) => {
      const [before] = this.#reasons.values();
      if (reason) this.#reasons.set(task, reason);
      else this.#reasons.delete(task);
      const [after] = this.#reasons.values();
      if (after === before) return;
      if (after) this.log.warn({ reason: after }, "job is waiting");
      this.#write(() => noteWaiting(this.store, this.lease, after));
    };
  }

  /** Waits until all is written, or the job is no longer this worker's. */
  flush(): Promise<void> {
    return this.#writing;
  }

  #write(work: () => Promise<void>): void {
    this.#writing = this.#writing.then(() => retryDatabase(this.log, this.signal, work)).catch(() => {});
  }
}
