import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "@cubisect/model";
import { isDiskFull, type Log, messageOf } from "@cubisect/store";

const MAX_TRIES = 8;

/** Retries a write until it succeeds or is aborted, since Postgres or the service may be restarting or out of disk. */
export async function retryDatabase<T>(log: Log, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      if (tries === 1) log.warn({ reason: messageOf(error) }, "a write failed, and will be tried again");
      await sleep(Math.min(100 * tries, 1000), undefined, { signal });
    }
  }
}

/** Retries work that a worker's machine failed: without limit on a full disk, and otherwise for about a minute. */
export async function retryMachineErrors<T>(
  signal: AbortSignal,
  setWaiting: (reason: string | undefined) => void,
  work: () => Promise<T>,
): Promise<T> {
  for (let tries = 1; ; ) {
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      const diskFull = isDiskFull(error);
      if (!diskFull && (error instanceof InputError || tries++ === MAX_TRIES)) throw error;
      setWaiting(`A worker is in trouble: ${messageOf(error)}`);
      const delay = diskFull ? 3000 : 125 * 2 ** tries;
      await sleep(delay, undefined, { signal }).finally(() => setWaiting(undefined));
    }
  }
}
