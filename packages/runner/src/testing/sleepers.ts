import { randomInt } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";

/** Processes that try to outlive their command, known on the host by the odd time for which they sleep. */
export function sleepers() {
  const seconds = `3000.${randomInt(1e9)}`;
  const nap = `sleep ${seconds}`;
  const isSleeper = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return {
    /** Starts four: in the background, double-forked, in a session of its own, and deaf to polite signals. */
    start: `${nap} & (${nap} &); setsid -f ${nap}; (trap "" TERM HUP INT; exec ${nap}) &`,
    alive: () => readdirSync("/proc").filter(isSleeper).length,
  };
}
