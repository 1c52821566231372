import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { hasEnded, InputError, type JobRequest, type Progress, type ServiceJob } from "@cubisect/model";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { Client, Unreachable } from "../client.ts";
import type { Display } from "./progress.ts";

const RECONNECT_MS = 1000;

/** Submits a job to a service, and follows it. */
export async function runOnService(
  server: string,
  request: JobRequest,
  display: Display,
  signal: AbortSignal,
): Promise<ServiceJob> {
  const client = new Client(server);
  const headers = { "idempotency-key": randomUUID(), "cubisect-client": "cli" };
  const job = await client.json<ServiceJob>("POST", "/api/v1/jobs", request, headers);
  return followOnService(client, job, display, signal);
}

/** Follows a job to its end, through restarts of the service. */
export async function followOnService(
  client: Client,
  started: ServiceJob,
  display: Display,
  signal: AbortSignal,
): Promise<ServiceJob> {
  let job = started;
  display.say(`Following ${client.address(`/jobs/${job.id}`)}`);

  const follow = async () => {
    const { body } = await client.send(`/api/v1/jobs/${job.id}/events`, { signal });
    const events =
      body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()) ?? [];
    for await (const { event, data } of events) {
      if (event === "progress") display.report(JSON.parse(data) as Progress);
      if (event !== "job") continue;
      job = JSON.parse(data);
      for (const trial of job.trials) display.report({ type: "trial", trial });
      const secondsLeft = job.expectedEnd && (Date.parse(job.expectedEnd) - Date.now()) / 1000;
      if (secondsLeft && secondsLeft > 0) display.report({ type: "estimate", secondsLeft });
      if (job.waiting) display.say(job.waiting);
    }
  };
  while (!hasEnded(job.state) && !signal.aborted) {
    await follow().catch((error) => {
      if (error instanceof InputError && !(error instanceof Unreachable)) throw error;
      if (!signal.aborted) display.say("The connection to the service is lost. Trying again…");
    });
    if (!hasEnded(job.state)) await sleep(RECONNECT_MS, undefined, { signal }).catch(() => {});
  }
  return job;
}
