import { inspect, inspectWith, MAX_UPLOAD_BYTES, requestFrom } from "@cubisect/intake";
import { InputError, Inspection, JobRequest, ServiceJob } from "@cubisect/model";
import { enforceLimits, submitJob } from "@cubisect/store";
import multipart from "@fastify/multipart";
import * as z from "zod";
import { callerOf } from "../access.ts";
import type { Routes } from "../plugin.ts";
import { MULTIPART, readSubmission, SentFiles } from "../upload.ts";
import { sendJob } from "./jobs.ts";

const consumes = ["application/json", "multipart/form-data"];

export const submissions: Routes = async (app, { store }) => {
  await app.register(multipart, MULTIPART);

  app.post(
    "/api/v1/jobs",
    {
      bodyLimit: MAX_UPLOAD_BYTES,
      config: { describedBody: JobRequest },
      schema: {
        summary: "Submit a job",
        consumes,
        headers: z.looseObject({
          "idempotency-key": z
            .string()
            .min(1)
            .max(255)
            .optional()
            .describe("The same key gives the same job"),
          "cubisect-client": z.enum(["api", "cli", "dashboard"]).default("api").describe("The job's origin"),
        }),
        response: { 202: ServiceJob },
      },
    },
    async (request, reply) => {
      const { uploads, options } = await readSubmission(request);
      enforceLimits(options, store.policy);
      const id = await submitJob(store, {
        request: requestFrom(await inspect(uploads, options), options),
        submitter: callerOf(request).name,
        origin: { kind: request.headers["cubisect-client"] },
        idempotencyKey: request.headers["idempotency-key"],
      });
      return sendJob(reply.code(202).header("location", `/api/v1/jobs/${id}`), store, id);
    },
  );

  app.post(
    "/api/v1/inspect",
    {
      bodyLimit: MAX_UPLOAD_BYTES,
      config: { access: "reader", costly: true, describedBody: JobRequest.extend(SentFiles.shape).loose() },
      schema: {
        summary: "Show what would be run, and what is missing",
        consumes,
        response: { 200: Inspection },
      },
    },
    async (request) => {
      const { uploads, options } = await readSubmission(request);
      const read = await inspect(uploads, options);
      try {
        return inspectWith(read, options);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        return { ...read, missing: [...read.missing, error.message] };
      }
    },
  );
};
