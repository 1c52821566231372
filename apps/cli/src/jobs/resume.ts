import { settingsFrom } from "@cubisect/lab";
import {
  type Budgets,
  hasEnded,
  InputError,
  type Job,
  resumedRequest,
  type ServiceJob,
} from "@cubisect/model";
import { plural } from "@cubisect/report";
import { Client } from "../client.ts";
import { interruption } from "../job/interruption.ts";
import { runHere } from "../job/local.ts";
import { checkOutput, finishWith, type OutputOptions } from "../job/output.ts";
import { showProgress } from "../job/progress.ts";
import { followOnService } from "../job/remote.ts";
import { findJob } from "../stored/stored-job.ts";
import { jobPath } from "./on-service.ts";

export async function resume(id: string, options: OutputOptions & Budgets): Promise<void> {
  const { server, maxTrials, maxTime } = options;
  const budgets = { maxTrials, maxTime };
  await checkOutput(options);
  const interrupted = interruption();
  const job = server
    ? await resumeOnService(new Client(server), id, budgets, interrupted)
    : await resumeHere(id, budgets, interrupted);
  await finishWith(job, interrupted, options);
}

async function resumeHere(id: string, budgets: Budgets, interrupted: AbortSignal): Promise<Job> {
  const stored = findJob(settingsFrom(process.env).home, id);
  const last = stored.attempt();
  const job = stored.read(last);
  if (job.state === "running") {
    const { pid, host } = last.process;
    throw new InputError(
      `Job ${job.id} is still running, in process ${pid} on ${host}. \`cubisect cancel ${job.id}\` stops it.`,
    );
  }
  const request = resumedRequest({ ...job, trialCount: job.trials.length }, budgets);
  if (!request) return withNothingLeft(job);
  const display = showResumed({ ...job, request });
  return runHere(request, display, interrupted, { stored, last, trials: job.trials }).finally(display.close);
}

/** A job that is still under way is only followed again. */
async function resumeOnService(
  client: Client,
  id: string,
  budgets: Budgets,
  interrupted: AbortSignal,
): Promise<Job> {
  const job = await client.json<ServiceJob>("POST", `${jobPath(id)}/resume`, budgets);
  if (hasEnded(job.state)) return withNothingLeft(job);
  const display = showResumed(job);
  return followOnService(client, job, display, interrupted).finally(display.close);
}

function withNothingLeft(job: Job): Job {
  console.error(`Job ${job.id} has its verdict already.`);
  return job;
}

function showResumed(job: Job) {
  const { id, trials, request } = job;
  const display = showProgress(request, process.stderr, job);
  display.say(
    `Job ${id} goes on from ${plural(trials.length, "trial")}, and may make ${request.maxTrials} in all.`,
  );
  return display;
}
