import { type Caller, JobFilter, JobPage, RelatedJobs, ServiceJob, Trial } from "@cubisect/model";
import {
  cancelJob,
  HttpError,
  listJobs,
  readSummaries,
  readTrials,
  relatedJobs,
  type Store,
} from "@cubisect/store";
import type { FastifyReply } from "fastify";
import * as z from "zod";
import { callerOf } from "../access.ts";
import { ignoreBodies } from "../bodies.ts";
import { noSuchJob, openJobJson } from "../job-json.ts";
import { Outlet } from "../outlet.ts";
import type { Routes } from "../plugin.ts";

export const JobId = z.object({ id: z.string().regex(/^[^\0]*$/, "must be text") });

export const WithOutput = z.object({
  output: z.stringbool().default(true).describe("false leaves each trial's stdout and stderr empty"),
});

export async function sendJob(reply: FastifyReply, store: Store, id: string, options = { output: true }) {
  const { write } = await openJobJson(store, id, options);
  const outlet = new Outlet(reply.type("application/json; charset=utf-8"));
  await write(outlet).then(
    () => outlet.end(),
    () => outlet.drop(),
  );
  return reply;
}

export async function requireOwner(store: Store, id: string, { name, role }: Caller, action: string) {
  const [job] = await readSummaries(store, [id]);
  if (!job) throw noSuchJob(id);
  if (role === "admin" || name === job.submitter) return;
  throw new HttpError(403, `Only ${job.submitter}, who submitted this job, or an admin may ${action} it.`);
}

export const jobs: Routes = async (app, { store }) => {
  app.get(
    "/api/v1/jobs",
    { schema: { summary: "List jobs, newest first", querystring: JobFilter, response: { 200: JobPage } } },
    ({ query }) => listJobs(store, query),
  );

  app.get(
    "/api/v1/jobs/:id",
    {
      schema: {
        summary: "Show a job",
        params: JobId,
        querystring: WithOutput,
        response: { 200: ServiceJob },
      },
    },
    ({ params, query }, reply) => sendJob(reply, store, params.id, query),
  );

  app.get(
    "/api/v1/jobs/:id/trials/:number",
    {
      schema: {
        summary: "Show one trial, with its output",
        params: JobId.extend({ number: z.coerce.number().int().min(1).max(1e9) }),
        response: { 200: Trial },
      },
    },
    async ({ params: { id, number } }) => {
      const [trial] = await readTrials(store, id, { number });
      if (trial) return trial;
      throw new HttpError(404, `Job ${id} has no trial ${number}.`);
    },
  );

  app.get(
    "/api/v1/jobs/:id/related",
    {
      schema: {
        summary: "List jobs with the same culprit or failure",
        params: JobId,
        response: { 200: RelatedJobs },
      },
    },
    async ({ params: { id } }) => {
      const related = await relatedJobs(store, id);
      if (related) return related;
      throw noSuchJob(id);
    },
  );

  ignoreBodies(app);
  app.post(
    "/api/v1/jobs/:id/cancel",
    {
      schema: {
        summary: "Cancel a job; one that has ended stays as it is",
        params: JobId,
        response: { 200: ServiceJob },
      },
    },
    async (request, reply) => {
      const { id } = request.params;
      await requireOwner(store, id, callerOf(request), "cancel");
      await cancelJob(store, id);
      return sendJob(reply, store, id);
    },
  );
};
