import * as z from "zod";
import { InputError, required } from "./errors.ts";
import { ECOSYSTEMS, packageAt, parsePackage } from "./range.ts";
import { JobRequest } from "./request.ts";
import { JobSummary, PageCursor } from "./service.ts";
import { Outcome } from "./trial.ts";

const Schedule = z
  .string()
  .trim()
  .max(100)
  .describe("An interval such as 30m, 6h or 1d, or a cron expression in UTC such as `0 3 * * *`");

/** The settings that a watch has beside its reproducer and job options. */
export const WatchSettings = z.object({
  name: z
    .string("must be given")
    .regex(/^\w[\w.-]{0,63}$/, "must be at most 64 letters, digits, dots, dashes and underscores"),
  follow: z
    .string("must be given")
    .regex(
      new RegExp(
        String.raw`^(toolkit|branch:(?!.*\.\.)\w[\w./+-]{0,200}|(${ECOSYSTEMS.join("|")}):\w[\w.-]{0,200})$`,
      ),
      "must be toolkit, branch:NAME, or a package with no version, such as conda:cccl",
    )
    .describe("`toolkit`, `branch:NAME` of the repository, or a package such as `conda:cccl`"),
  schedule: Schedule.default("1d"),
});
export type WatchSettings = z.output<typeof WatchSettings>;

export function branchOf(follow: string): string | undefined {
  return /^branch:(.*)/.exec(follow)?.[1];
}

/** The job options that set what a watch follows to a candidate or a range, or with neither to its newest. */
export function following(
  follow: string,
  packages: string[],
  range?: string,
): Partial<Pick<JobRequest, "toolkit" | "commits" | "package">> {
  if (follow === "toolkit") return { toolkit: range };
  if (branchOf(follow)) return { commits: range ?? branchOf(follow) };
  const others = packages.filter((spec) => parsePackage(spec).id !== follow);
  const own = packages.map(parsePackage).find(({ id }) => id === follow);
  return { package: [...others, packageAt(own ?? { id: follow }, range)] };
}

/** The options without any version of what a watch follows. A package stays only for its extras. */
export function withoutFollowed<Options extends Partial<JobRequest>>(
  options: Options,
  follow: string,
): Options {
  if (follow === "toolkit") return { ...options, toolkit: undefined };
  if (branchOf(follow) !== undefined) return { ...options, commits: undefined };
  const packages = options.package?.flatMap((spec) => {
    const name = spec.replace(/@.*/s, "");
    return name === follow ? [] : name.startsWith(`${follow}[`) ? name : spec;
  });
  return { ...options, package: packages };
}

/** Throws an `InputError` that names the first setting at fault. */
export function parseWatchSettings(input: unknown): WatchSettings {
  const parsed = WatchSettings.safeParse(input);
  if (parsed.success) return parsed.data;
  const { path, message } = required(parsed.error.issues[0], "The reason for the refusal");
  throw new InputError(`The watch's ${path.join()}: ${message}.`);
}

/** Beside these, it may hold the fields of a job. Each replaces the watch's own, and null takes one away. */
export const WatchUpdate = z.looseObject({
  paused: z.boolean().optional(),
  schedule: Schedule.optional(),
  follow: WatchSettings.shape.follow.optional(),
});
export type WatchUpdate = z.infer<typeof WatchUpdate>;

/** One scheduled run of a watch, on what was then the newest candidate. */
export const WatchPoint = z.object({
  id: z.int(),
  createdAt: z.iso.datetime(),
  jobId: z.string().nullable().describe("Null where no job could be started"),
  candidate: z.string().nullable().describe("A version or a full commit hash, once it is known"),
  outcome: Outcome.nullable().describe("Null until its job has ended"),
  reason: z.string().nullable().describe("Why it did not pass"),
  value: z.number().nullable(),
  unit: z.string().optional(),
  interval: z.tuple([z.number(), z.number()]).nullable(),
  series: z.string().nullable().describe("The hardware that timed it. Only values of one series compare"),
  rerunJobId: z.string().nullable().describe("The job that checked a shift which this point showed"),
  alertId: z.int().nullable(),
  state: z.enum(["queued", "running", "done"]).describe("Of its job, or then of its rerun"),
  waiting: z.string().nullable().describe("Why it is queued"),
  unsettled: z
    .string()
    .nullable()
    .describe("Why a change that it showed was neither confirmed nor ruled out"),
});
export type WatchPoint = z.infer<typeof WatchPoint>;

/** The latest points of a watched suite, oldest first, and its benchmarks, with those that moved most first. */
export const SuiteHistory = z.object({
  points: z.array(WatchPoint.pick({ id: true, candidate: true })),
  benchmarks: z.array(
    z.object({
      metric: z.string(),
      unit: z.string().optional(),
      values: z.array(z.number().nullable()).describe("One for each point, or null where it was not given"),
      ratio: z.number().nullable().describe("Its level at the last points, divided by that at the first"),
    }),
  ),
});
export type SuiteHistory = z.infer<typeof SuiteHistory>;

/** A watch as a list shows it. */
export const WatchSummary = WatchSettings.extend({
  schedule: Schedule,
  title: z.string().describe("The reproducer's main file, or the project's test or command"),
  metric: z.string().nullable(),
  paused: z.boolean(),
  owner: z.string(),
  createdAt: z.iso.datetime(),
  nextRunAt: z.iso.datetime().nullable(),
  lastPoint: WatchPoint.nullable().describe("The newest that has an outcome"),
  openPoint: WatchPoint.nullable().describe("The point that is under way"),
  warning: z.string().nullable().describe("Why the watch may be missing a change"),
  retryAt: z.iso.datetime().nullable().describe("When it tries again, outside its schedule"),
  since: z.int().describe("Points with a lower id were taken before a change to what the watch tests"),
  openAlerts: z.int().describe("How many alerts are not acknowledged"),
});
export type WatchSummary = z.output<typeof WatchSummary>;

export const Watch = WatchSummary.extend({ request: JobRequest });
export type Watch = z.output<typeof Watch>;

export const Alert = z.object({
  id: z.int(),
  watch: z.string().describe("The watch's name"),
  kind: z
    .enum(["failure", "regression", "fix", "stalled"])
    .describe(
      "A new failure, a confirmed step in the metric, or several points in a row that settled nothing",
    ),
  summary: z.string(),
  from: z.string(),
  to: z.string(),
  ratio: z.number().nullable(),
  pointId: z.int(),
  job: JobSummary.describe("The bisection; or the point's own job, where there was no range to bisect"),
  createdAt: z.iso.datetime(),
  acknowledgedAt: z.iso.datetime().nullable(),
  acknowledgedBy: z.string().nullable(),
});
export type Alert = z.infer<typeof Alert>;

export const PageQuery = z.object({
  cursor: PageCursor.optional(),
  limit: z.coerce.number().int().min(1).max(5000).default(200),
});
export type PageQuery = z.output<typeof PageQuery>;

export const AlertFilter = PageQuery.extend({
  watch: WatchSettings.shape.name.optional(),
  acknowledged: z.stringbool().optional(),
});
export type AlertFilter = z.output<typeof AlertFilter>;

export const WatchList = z.object({ items: z.array(WatchSummary) });
export type WatchList = z.output<typeof WatchList>;

export const PointPage = z.object({ items: z.array(WatchPoint), nextCursor: z.string().nullable() });
export type PointPage = z.infer<typeof PointPage>;

export const AlertPage = z.object({ items: z.array(Alert), nextCursor: z.string().nullable() });
export type AlertPage = z.infer<typeof AlertPage>;
