import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { settingsFrom } from "@cubisect/lab";
import { InputError } from "@cubisect/model";
import { type Addresses, BackgroundLoop, type Log } from "@cubisect/store";
import { ensureRunning, pidOf, stopDaemon, whileRunning } from "./daemon.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { postgres } from "./postgres.ts";
import { answers, redis } from "./redis.ts";

export interface Servers extends Addresses {
  stop(): Promise<void>;
}

/** Runs whichever of Postgres and Redis the settings do not name, and starts it again if it dies. */
export async function startServers(env: NodeJS.ProcessEnv, log: Log): Promise<Servers> {
  const { DATABASE_URL, REDIS_URL } = env;
  if (DATABASE_URL && REDIS_URL)
    return { databaseUrl: DATABASE_URL, redisUrl: REDIS_URL, stop: async () => {} };
  const layout = await layoutOf(settingsFrom(env).home);
  const unlock = await lock(layout);
  if (!unlock) {
    throw new InputError(
      `A service is already running in ${layout.home}. Stop it, or set another CUBISECT_HOME.`,
    );
  }
  const daemons = [...(DATABASE_URL ? [] : [postgres(layout)]), ...(REDIS_URL ? [] : [redis(layout)])];
  const stopAll = async () => {
    await Promise.all(daemons.map(stopDaemon));
    unlock();
  };
  for (const start of await Promise.allSettled(daemons.map(ensureRunning))) {
    if (start.status === "fulfilled") continue;
    await stopAll();
    throw start.reason;
  }
  const watches = daemons.map(
    (daemon) =>
      new BackgroundLoop(log, 0.5, async () => {
        if (await pidOf(daemon)) return;
        log.warn(`${daemon.name} has died, and is being started again`);
        await ensureRunning(daemon);
      }),
  );
  return {
    databaseUrl: DATABASE_URL || layout.databaseUrl,
    redisUrl: REDIS_URL || layout.redisUrl,
    stop: () => Promise.all(watches.map((watch) => watch.stop())).then(stopAll),
  };
}

/** The servers that the settings name, or else those of the `serve` that runs in this CUBISECT_HOME. */
export async function findServers(env: NodeJS.ProcessEnv): Promise<Addresses> {
  const { DATABASE_URL, REDIS_URL } = env;
  if (DATABASE_URL && REDIS_URL) return { databaseUrl: DATABASE_URL, redisUrl: REDIS_URL };
  const { home } = settingsFrom(env);
  const layout = existsSync(home) && (await layoutOf(home));
  if (
    layout &&
    (DATABASE_URL || (await pidOf(postgres(layout)))) &&
    (REDIS_URL || (await answers(layout.redisUrl)))
  ) {
    return { databaseUrl: DATABASE_URL || layout.databaseUrl, redisUrl: REDIS_URL || layout.redisUrl };
  }
  throw new InputError(
    `No service is running in ${home}. Start \`cubisect serve\` there, or set DATABASE_URL and REDIS_URL.`,
  );
}

/** Calls `work` with the database's URL. If the embedded database is not running, it runs for that call only. */
export async function withDatabaseUrl<T>(
  env: NodeJS.ProcessEnv,
  work: (url: string) => Promise<T>,
): Promise<T> {
  if (env.DATABASE_URL) return work(env.DATABASE_URL);
  const layout = await layoutOf(settingsFrom(env).home);
  const daemon = postgres(layout);
  if (await pidOf(daemon)) return work(layout.databaseUrl);
  return whileLocked(layout, () => whileRunning(daemon, () => work(layout.databaseUrl)));
}

/** Keeps `serve` and other commands from starting the home's servers meanwhile. */
export async function whileLocked<T>(layout: Layout, work: () => Promise<T>): Promise<T> {
  const unlock = await lock(layout);
  if (!unlock) {
    throw new InputError(
      `The database in ${layout.home} is being started or restored. Try again in a moment.`,
    );
  }
  return work().finally(unlock);
}

/** Locks the home by listening on an abstract socket, which the kernel frees however its owner dies. */
async function lock({ name }: Layout): Promise<(() => void) | undefined> {
  const server = createServer((client) => client.destroy())
    .listen(`\0${name}`)
    .unref();
  return once(server, "listening").then(
    () => () => void server.close(),
    () => undefined,
  );
}
