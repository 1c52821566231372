import { DiskFullError, FULL_DISK_TEXT } from "@cubisect/model";
import { type Logger, pino } from "pino";
import * as z from "zod";
import { readSettings } from "./settings.ts";

export type Log = Logger;

const Environment = z.object({
  CUBISECT_LOG: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
});

/** One line of JSON for each event, on standard error. */
export function openLog(env: NodeJS.ProcessEnv): Log {
  // A log on a full disk must not take the service down with it.
  process.stderr.on("error", () => {});
  return pino(
    {
      level: readSettings(Environment, env).CUBISECT_LOG,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    process.stderr,
  );
}

/** An error's message, for a log or a user. Of a Prisma error it is the last line, below a copy of the call. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const message = error.message.trim() || String("code" in error ? error.code : error.name);
  return error.name.startsWith("Prisma") ? (message.split("\n").at(-1) ?? message) : message;
}

/** Whether an error is temporary, because Postgres or Redis is down or out of disk. */
export function isOutage(error: unknown): boolean {
  const isDown =
    /reach database|connection|ECONNRE|EPIPE|ENOENT|closed|isn't writeable|timed out|timeout|database system is|MISCONF|OOM command/i;
  return isDown.test(messageOf(error)) || isDiskFull(error);
}

export function isDiskFull(error: unknown): boolean {
  if (error instanceof DiskFullError) return true;
  if (!(error instanceof Error)) return false;
  const code = "code" in error && error.code;
  // Postgres's own code for it is 53100, and it may follow the reason with a line of advice.
  const isSaid =
    FULL_DISK_TEXT.test(error.message) || /^The disk .* is full|`53100`|free disk space/.test(error.message);
  return code === "ENOSPC" || code === "EDQUOT" || isSaid;
}
