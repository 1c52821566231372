import {
  type Files,
  type Inspection,
  impliesBuildOnly,
  JobOptions,
  type JobRequest,
  Reading,
  readFor,
} from "@cubisect/model";
import type { Report } from "./report.ts";

/** A request as a form holds it. The service says whether it makes sense. */
export type Draft = Partial<JobRequest> & { files: Files; reproducer?: number };

export interface Editing {
  draft: Draft;
  edit: (changes: Partial<Draft>) => void;
  /** Set in a watch's form: what it follows. No field then takes a range, or a version of that. */
  follow?: string;
}

/** What a report implies, for one of its reproducers. */
export function draftFrom(inspection: Inspection | undefined, choice: number): Draft {
  const reproducer = inspection?.reproducers[choice];
  const options = inspection && readFor(inspection, choice).options;
  return {
    ...options,
    sanitize: JobOptions.shape.sanitize.safeParse(options?.sanitize).data,
    files: reproducer?.files ?? {},
    binaryFiles: reproducer?.binaryFiles,
    flags: reproducer?.flags ? [reproducer.flags] : [],
    reportedError: reproducer?.reportedError ?? inspection?.reportedError,
  };
}

/**
 * A bisection can try other readings of a report, if it is sent the report itself. Gives nothing once the user has
 * settled how it is to be read.
 */
export function asPosted(
  { name, text, files }: Report,
  read: Draft,
  typed: Partial<Draft>,
): Draft | undefined {
  const isSettled = Object.keys(typed).some(
    (key) => key in Reading.shape || key in read || ["entry", "language"].includes(key),
  );
  const isBisection = (typed.kind ?? "bisect") === "bisect";
  return files.length === 0 && isBisection && !isSettled ? { ...typed, files: { [name]: text } } : undefined;
}

/** An earlier job. `buildOnly` is left out where it was implied, so that a test which is added will be run. */
export function draftOf({ readings: _, ...request }: JobRequest): Draft {
  return impliesBuildOnly(request) ? { ...request, buildOnly: false } : request;
}

/** In these, a space at either end may be meant. */
const VERBATIM = ["match", "kernel", "setup", "build", "run", "env", "args", "stdin", "patch", "entry"];

/** The body to send: the draft, less what was left blank, and without the spaces that come with a paste. */
export function bodyOf({ flags, ...draft }: Draft): Record<string, unknown> {
  const isGiven = (value: unknown) => typeof value !== "string" || value.trim() !== "";
  const options = Object.entries(draft)
    .filter(([, value]) => isGiven(value))
    .map(([name, value]) => {
      const tidy = (one: unknown) => (typeof one === "string" && !VERBATIM.includes(name) ? one.trim() : one);
      return [name, Array.isArray(value) ? value.filter(isGiven).map(tidy) : tidy(value)];
    });
  // A blank line above other flags asks a sweep to try none.
  return { ...Object.fromEntries(options), flags: flags?.slice(0, flags.findLastIndex(isGiven) + 1) };
}
