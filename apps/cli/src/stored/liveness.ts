import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** Names a process for good, though its number will be used again. */
export interface ProcessId {
  host: string;
  /** The boot and the namespace in which `pid` has a meaning. */
  space: string;
  pid: number;
  started?: string;
}

/** Network file systems may show a file's time a minute late. */
const DEAD_AFTER_MS = 120_000;

export function thisProcess(): ProcessId {
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  const space = `${boot} ${readlinkSync("/proc/self/ns/pid")}`;
  return { host: hostname(), space, pid: process.pid, started: startOf(process.pid) };
}

/** A process of this machine is looked for. One of another, which shares the home, is judged by its heartbeat. */
export function isAlive({ space, pid, started }: ProcessId, heartbeatMs: number): boolean {
  if (space === thisProcess().space) return startOf(pid) === started;
  return Date.now() - heartbeatMs < DEAD_AFTER_MS;
}

/** When a process started, in ticks since the boot. Nothing if it has ended, even if nobody has reaped it. */
function startOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state === "Z" ? undefined : fields[18];
  } catch {
    return undefined;
  }
}
