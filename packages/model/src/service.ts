import * as z from "zod";
import { InputError } from "./errors.ts";
import { Job, JobState } from "./job.ts";
import { JobKind } from "./request.ts";
import { Verdict } from "./verdict.ts";

/** Each of the first three may do all that those before it may. A worker only takes trials and reports on them. */
export const Role = z.enum(["reader", "submitter", "admin", "worker"]);
export type Role = z.infer<typeof Role>;

/** The address that `--server` gave, without slashes at its end. */
export function serviceAddress(server: string): string {
  if (/^https?:\/\//i.test(server) && URL.canParse(server)) return server.replace(/\/+$/, "");
  throw new InputError(`--server ${server} is not an address. Write it like http://127.0.0.1:8080.`);
}

/** The token that a client of the service is to send, if it has one. */
export function tokenIn(env: Record<string, string | undefined>): string | undefined {
  const token = env.CUBISECT_TOKEN?.trim();
  const fault = token && faultOfToken(token);
  if (fault) throw new InputError(`CUBISECT_TOKEN ${fault}.`);
  return token;
}

/** Says why a secret could not be sent as a token, if so. An HTTP header holds only printable ASCII as it is. */
export function faultOfToken(secret: string): string | undefined {
  const [stray] = /[^ -~]/u.exec(secret) ?? [];
  return (
    stray &&
    `holds ${JSON.stringify(stray)}, and a token has only ASCII letters, digits and signs. Copy it again`
  );
}

/** The holder of a token. */
export const Caller = z.object({ name: z.string(), role: Role });
export type Caller = z.infer<typeof Caller>;

/** Where a job came from. */
export const Origin = z.object({
  kind: z.enum(["api", "cli", "dashboard", "github", "watch"]),
  /** Such as `JuliaGPU/CUDA.jl#2790`, or a watch's name. */
  label: z.string().optional(),
  url: z.string().optional(),
});
export type Origin = z.infer<typeof Origin>;

/** The fields that a job has on a service, and not when the CLI runs it. */
const serviceFields = {
  origin: Origin,
  submitter: z.string(),
  startedAt: z.iso.datetime().nullable(),
  queuePosition: z.int().nullable().describe("From 1, while the job is queued"),
  waiting: z.string().nullable().describe("Why the job cannot go on just now"),
};

export const ServiceJob = Job.extend({
  ...serviceFields,
  expectedEnd: z.iso
    .datetime()
    .optional()
    .describe("About when a running job will end, once it has built something"),
});
export type ServiceJob = z.output<typeof ServiceJob>;

/** A job as a list shows it. */
export const JobSummary = Job.pick({
  id: true,
  kind: true,
  state: true,
  error: true,
  createdAt: true,
  finishedAt: true,
}).extend({
  ...serviceFields,
  title: z.string().describe("The reproducer's main file, or the project's test or command"),
  axis: z.string().describe("What varies, such as `toolkit 12.0..13.2`"),
  gpu: z.string().nullable().describe("The model that ran it, or else the one it asks for"),
  verdict: Verdict.pick({ kind: true, summary: true }).nullable(),
  culprit: z.string().nullable().describe("The first change's commit, or else its release"),
  trialCount: z.int(),
});
export type JobSummary = z.infer<typeof JobSummary>;

const text = z.string().refine((value) => !value.includes("\0"), "must be text");
const word = text.max(200);

/** A compiler's line of error can be this long. */
export const MAX_SEARCH = 2000;

export const PageCursor = z.string().regex(/^\d{1,9}$/, "must be the nextCursor of an earlier page");

export const JobFilter = z.object({
  q: text
    .max(MAX_SEARCH)
    .optional()
    .describe("Words that must all appear in the job's files' names, range, verdict or errors"),
  state: JobState.optional(),
  kind: JobKind.optional(),
  verdict: Verdict.shape.kind.optional(),
  origin: Origin.shape.kind.optional(),
  submitter: word.optional(),
  gpu: word.optional().describe("A part of the GPU's model"),
  cursor: PageCursor.optional(),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});
export type JobFilter = z.output<typeof JobFilter>;

export const JobPage = z.object({ items: z.array(JobSummary), nextCursor: z.string().nullable() });
export type JobPage = z.infer<typeof JobPage>;

export const RelatedJobs = z.object({
  items: z.array(JobSummary.extend({ shares: z.array(z.enum(["culprit", "failure"])) })),
});
export type RelatedJobs = z.infer<typeof RelatedJobs>;

export const VersionList = z.object({ items: z.array(z.string()).describe("Old to new") });
export type VersionList = z.infer<typeof VersionList>;

/** An error, as RFC 9457 has it. */
export const Problem = z.object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() });
export type Problem = z.infer<typeof Problem>;
