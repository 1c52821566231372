import { spawn } from "node:child_process";
import { open, readFile, readlink } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "@cubisect/model";

export type CommandLine = [program: string, ...args: string[]];

/** A server that runs in its own folder, and writes its process id there. */
export interface Daemon {
  name: string;
  folder: string;
  pidFile: string;
  logFile: string;
  /** Prepares the server's folder, and returns the command line that starts it. */
  prepare(): Promise<CommandLine>;
  isReady(): Promise<boolean>;
}

const START_SECONDS = 300;

/** The process id of the running server, whoever started it. */
export async function pidOf({ pidFile, folder }: Daemon): Promise<number | undefined> {
  const pid = Number.parseInt(await readFile(pidFile, "utf8").catch(() => ""), 10);
  // After a reboot the id may belong to another program, so its working folder is checked.
  return (await readlink(`/proc/${pid}/cwd`).catch(() => "")) === folder ? pid : undefined;
}

/** Starts the server unless it is still running, and waits until it is ready. */
export async function ensureRunning(daemon: Daemon): Promise<void> {
  let ended = false;
  if (!(await pidOf(daemon))) {
    const [program, ...args] = await daemon.prepare();
    const log = await open(daemon.logFile, "a");
    const end = () => {
      ended = true;
    };
    // The server gets its own session, so that it outlives a Ctrl-C while the worker returns its jobs.
    spawn(program, args, {
      cwd: daemon.folder,
      detached: true,
      stdio: ["ignore", log.fd, log.fd],
      env: SERVER_ENV,
    })
      .on("error", end)
      .on("exit", end)
      .unref();
    await log.close();
  }
  for (const deadline = Date.now() + START_SECONDS * 1000; !(await daemon.isReady()); await sleep(25)) {
    if (!ended && Date.now() < deadline) continue;
    const lastLines = (await readFile(daemon.logFile, "utf8")).trim().split("\n").slice(-4).join("\n");
    throw new InputError(`${daemon.name} did not start. ${daemon.logFile} ends:\n${lastLines}`);
  }
}

export async function stopDaemon(daemon: Daemon): Promise<void> {
  const pid = await pidOf(daemon);
  if (!pid) return;
  process.kill(pid, "SIGINT");
  // A server deletes its pid file before it exits, so the process itself is watched.
  for (const deadline = Date.now() + 60_000; Date.now() < deadline && (await lingers(pid)); ) await sleep(25);
}

export async function whileRunning<T>(daemon: Daemon, work: () => Promise<T>): Promise<T> {
  try {
    await ensureRunning(daemon);
    return await work();
  } finally {
    await stopDaemon(daemon);
  }
}

/** Whether a process is still running, or is a child of this one that has yet to be reaped. */
async function lingers(pid: number): Promise<boolean> {
  const status = await readFile(`/proc/${pid}/status`, "utf8").catch(() => undefined);
  if (!status) return false;
  return !status.includes("\nState:\tZ") || status.includes(`\nPPid:\t${process.pid}\n`);
}

/** The servers' environment. It leaves out the user's PGPORT, PGDATA and locale, which are meant for other servers. */
export const SERVER_ENV = { PATH: process.env.PATH, LC_ALL: "C" };
