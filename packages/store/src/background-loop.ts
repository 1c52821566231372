import { type Log, messageOf } from "./log.ts";

/** Repeats work at an interval, or sooner when poked, and never twice at once. A failure is logged and retried. */
export class BackgroundLoop {
  readonly #finished: Promise<void>;
  #wake = () => {};
  #poked = false;
  #stopped = false;

  constructor(log: Log, seconds: number, work: () => Promise<unknown>) {
    this.#finished = this.#repeat(log, seconds, work);
  }

  poke(): void {
    this.#poked = true;
    this.#wake();
  }

  stop(): Promise<void> {
    this.#stopped = true;
    this.#wake();
    return this.#finished;
  }

  async #repeat(log: Log, seconds: number, work: () => Promise<unknown>): Promise<void> {
    let failing = false;
    // Yields once, so that the constructor of the loop's owner finishes before the first round.
    await Promise.resolve();
    while (!this.#stopped) {
      this.#poked = false;
      try {
        await work();
        failing = false;
      } catch (error) {
        if (!failing)
          log.warn({ reason: messageOf(error) }, "background work failed, and will be tried again");
        failing = true;
      }
      if (this.#poked || this.#stopped) continue;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, seconds * 1000);
        this.#wake = () => resolve(clearTimeout(timer));
      });
    }
  }
}
