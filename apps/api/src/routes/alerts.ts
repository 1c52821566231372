import { Alert, AlertFilter, AlertPage } from "@cubisect/model";
import { acknowledgeAlert, HttpError, listAlerts, readAlert } from "@cubisect/store";
import * as z from "zod";
import { callerOf } from "../access.ts";
import { ignoreBodies } from "../bodies.ts";
import type { Routes } from "../plugin.ts";

export const alerts: Routes = async (app, { store }) => {
  ignoreBodies(app);

  app.get(
    "/api/v1/alerts",
    {
      schema: {
        summary: "List the watches' alerts, newest first",
        querystring: AlertFilter,
        response: { 200: AlertPage },
      },
    },
    ({ query }) => listAlerts(store, query),
  );

  app.post(
    "/api/v1/alerts/:id/acknowledge",
    {
      schema: {
        summary: "Acknowledge an alert",
        params: z.object({ id: z.coerce.number().int().min(1).max(1e9) }),
        response: { 200: Alert },
      },
    },
    async (request) => {
      const { id } = request.params;
      await acknowledgeAlert(store, id, callerOf(request).name);
      const alert = await readAlert(store, id);
      if (alert) return alert;
      throw new HttpError(404, `There is no alert ${id}.`);
    },
  );
};
