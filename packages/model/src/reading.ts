import type * as z from "zod";
import { JobOptions } from "./options.ts";

/** One way to read a bug report: what varies, the flags, and what failing means. What it leaves out is not set. */
export const Reading = JobOptions.pick({
  toolkit: true,
  package: true,
  commits: true,
  flags: true,
  buildOnly: true,
  match: true,
  outputChanges: true,
  sanitize: true,
  metric: true,
}).strip();
export type Reading = z.output<typeof Reading>;

export const MAX_READINGS = 12;

/** The request as that reading has it. With no reading, it stays as it is. */
export function withReading<Request extends Reading>(
  request: Request,
  reading: Reading | undefined,
): Request {
  if (!reading) return request;
  const unset = {
    toolkit: undefined,
    commits: undefined,
    match: undefined,
    metric: undefined,
    readings: undefined,
  };
  return { ...request, ...unset, ...reading };
}
