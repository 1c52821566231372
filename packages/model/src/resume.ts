import * as z from "zod";
import { InputError } from "./errors.ts";
import type { Job } from "./job.ts";
import { JobOptions } from "./options.ts";
import { type JobRequest, parseRequest } from "./request.ts";

export const Budgets = z.strictObject({
  maxTrials: JobOptions.shape.maxTrials.unwrap().optional().describe("In all, with the trials that it has"),
  maxTime: JobOptions.shape.maxTime.describe("In seconds, from now"),
});
export type Budgets = z.infer<typeof Budgets>;

type StoppedJob = Pick<Job, "id" | "state" | "request"> & {
  verdict: Pick<NonNullable<Job["verdict"]>, "kind"> | null;
  trialCount: number;
};

/**
 * The request with which a job goes on. A budget of trials that was spent is granted once more, up to `mostTrials`.
 * Gives nothing for a job that has its answer, and was not cut short.
 */
export function resumedRequest(
  { id, state, request, verdict, trialCount }: StoppedJob,
  { maxTrials, maxTime = request.maxTime }: Budgets,
  mostTrials = JobOptions.shape.maxTrials.unwrap().maxValue ?? Number.POSITIVE_INFINITY,
): JobRequest | undefined {
  const isSpent = trialCount >= request.maxTrials;
  const hasAnswer = state === "done" && verdict?.kind !== "inconclusive";
  if (hasAnswer && !isSpent && maxTrials === undefined && maxTime === undefined) return undefined;

  const again = isSpent ? Math.min(trialCount + request.maxTrials, mostTrials) : request.maxTrials;
  const resumed = parseRequest({ ...request, maxTrials: maxTrials ?? again, maxTime });
  if (resumed.maxTrials > trialCount) return resumed;
  throw new InputError(`Job ${id} has made ${trialCount} trials already. Give a larger --max-trials.`);
}
