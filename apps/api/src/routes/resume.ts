import { Budgets, ServiceJob } from "@cubisect/model";
import { resumeJob } from "@cubisect/store";
import { callerOf } from "../access.ts";
import type { Routes } from "../plugin.ts";
import { JobId, requireOwner, sendJob } from "./jobs.ts";

export const resume: Routes = async (app, { store }) => {
  app.post(
    "/api/v1/jobs/:id/resume",
    {
      schema: {
        summary: "Go on with a job that was cancelled, failed or spent its budget, from its stored trials",
        params: JobId,
        body: Budgets.nullish(),
        response: { 200: ServiceJob },
      },
    },
    async (request, reply) => {
      const { id } = request.params;
      await requireOwner(store, id, callerOf(request), "resume");
      await resumeJob(store, id, request.body ?? {});
      return sendJob(reply, store, id);
    },
  );
};
