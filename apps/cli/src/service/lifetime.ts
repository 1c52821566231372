import { once } from "node:events";
import { readSettings } from "@cubisect/store";
import * as z from "zod";
import { keepHeapSmall } from "../heap.ts";

const Environment = z.object({ CUBISECT_DRAIN_SECONDS: z.coerce.number().min(0).max(1e6).default(20) });

export function drainSecondsFrom(env: NodeJS.ProcessEnv): number {
  return readSettings(Environment, env).CUBISECT_DRAIN_SECONDS;
}

export interface Lifetime {
  /** Aborted when shutdown may no longer wait for running trials. */
  hurry: AbortSignal;
  /** Adds a shutdown step. Steps run in the reverse of the order that they were added in. */
  atEnd(step: () => Promise<unknown>): void;
  /** Shuts down as SIGTERM does. With an error it does not wait, and the command fails with that error. */
  end(error?: unknown): void;
}

/** Starts a process's parts, and stops them on a signal. SIGTERM drains; Ctrl-C, or a second signal, does not wait. */
export async function runUntilSignalled(start: (lifetime: Lifetime) => Promise<void>): Promise<void> {
  keepHeapSmall();
  const drainSeconds = drainSecondsFrom(process.env);
  const stop = new AbortController();
  const hurry = new AbortController();
  let failure: unknown;
  const end = (error?: unknown) => {
    failure ??= error;
    setTimeout(() => hurry.abort(), error ? 0 : drainSeconds * 1000).unref();
    stop.abort();
  };
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.removeAllListeners(signal).on(signal, () => {
      if (signal === "SIGINT" || stop.signal.aborted) hurry.abort();
      end();
    });
  }
  const steps: (() => Promise<unknown>)[] = [];
  try {
    await start({ hurry: hurry.signal, atEnd: (step) => steps.unshift(step), end });
    if (!stop.signal.aborted) await once(stop.signal, "abort");
    if (failure) throw failure;
  } catch (error) {
    hurry.abort();
    throw error;
  } finally {
    for (const step of steps) await step().catch((error) => console.error(error));
    // BullMQ keeps timers running for as long as Redis is away.
    setTimeout(() => process.exit(), 500).unref();
  }
}
