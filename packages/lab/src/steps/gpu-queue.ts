/** How a run wants a GPU. */
export interface Claim {
  /** Runs with the same `job` may hold it together, as many as `most` says. Absent: it shares with none. */
  sharing?: { job: object; most(): number };
  /** It is timed by the clock, so the runs behind it must not start up beside it. */
  needsQuiet?: boolean;
}

/** A run's place in the queue. */
export class Place {
  /** Nothing ahead of it would be disturbed by its start-up. */
  readonly quiet = new Latch();
  readonly turn = new Latch();
  /** Another run has held the GPU together with it. */
  hasShared = false;

  constructor(readonly claim: Claim) {}
}

class Latch {
  isOpen = false;
  #resolve?: () => void;
  readonly opened = new Promise<void>((resolve) => {
    this.#resolve = resolve;
  });

  open(): void {
    this.isOpen = true;
    this.#resolve?.();
  }

  /** Rejects once aborted. */
  wait(signal: AbortSignal): Promise<void> {
    return unlessAborted(this.opened, signal);
  }
}

export function unlessAborted(waited: Promise<unknown>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const giveUp = () => reject(signal.reason);
    signal.addEventListener("abort", giveUp, { once: true });
    void waited.then(() => {
      signal.removeEventListener("abort", giveUp);
      resolve();
    });
  });
}

/** Gives out turns on one GPU in order of asking. A run that may share takes its job's other waiting runs along. */
export class GpuQueue {
  #holding: Place[] = [];
  #waiting: Place[] = [];

  get load(): number {
    return this.#holding.length + this.#waiting.length;
  }

  join(claim: Claim): Place {
    const place = new Place(claim);
    this.#waiting.push(place);
    this.#admit();
    return place;
  }

  leave(place: Place): void {
    this.#holding = this.#holding.filter((other) => other !== place);
    this.#waiting = this.#waiting.filter((other) => other !== place);
    this.#admit();
  }

  #admit(): void {
    // Latecomers overtake nobody, or one busy job could keep the GPU for ever.
    const mayOvertake = this.#holding.length === 0;
    for (const place of [...this.#waiting]) {
      if (this.#fits(place)) this.#grant(place);
      else if (!mayOvertake || place.claim.needsQuiet) break;
    }
    for (const place of [...this.#holding, ...this.#waiting]) {
      place.quiet.open();
      if (place.claim.needsQuiet) break;
    }
  }

  #fits({ claim: { sharing } }: Place): boolean {
    const [holder] = this.#holding;
    if (!holder) return true;
    if (!sharing || holder.claim.sharing?.job !== sharing.job) return false;
    return this.#holding.length < sharing.most();
  }

  #grant(place: Place): void {
    this.#waiting.splice(this.#waiting.indexOf(place), 1);
    this.#holding.push(place);
    if (this.#holding.length > 1) for (const holder of this.#holding) holder.hasShared = true;
    place.turn.open();
  }
}
