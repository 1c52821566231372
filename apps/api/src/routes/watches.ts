import { inspect, MAX_UPLOAD_BYTES, watchRequest } from "@cubisect/intake";
import {
  JobRequest,
  PageQuery,
  PointPage,
  parseWatchSettings,
  SuiteHistory,
  Watch,
  WatchList,
  WatchPoint,
  WatchSettings,
  WatchUpdate,
} from "@cubisect/model";
import {
  createWatch,
  deleteWatch,
  findWatch,
  HttpError,
  listPoints,
  listWatches,
  openPoint,
  showWatch,
  suiteHistory,
  updateWatch,
} from "@cubisect/store";
import multipart from "@fastify/multipart";
import type { FastifyRequest } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import * as z from "zod";
import { callerOf } from "../access.ts";
import { ignoreBodies } from "../bodies.ts";
import type { Routes } from "../plugin.ts";
import { MULTIPART, readSubmission } from "../upload.ts";
import { changedRequest } from "../watch-change.ts";

const params = WatchSettings.pick({ name: true });

export const watches: Routes = async (app, { store }) => {
  await app.register(multipart, MULTIPART);

  async function ownWatch(request: FastifyRequest, name: string) {
    const watch = await findWatch(store, name);
    const caller = callerOf(request);
    if (caller.role === "admin" || caller.name === watch.owner) return watch;
    throw new HttpError(403, `Only ${watch.owner}, who made this watch, or an admin may do that.`);
  }

  app.post(
    "/api/v1/watches",
    {
      bodyLimit: MAX_UPLOAD_BYTES,
      config: { describedBody: JobRequest.omit({ kind: true }).extend(WatchSettings.shape) },
      schema: {
        summary: "Save a watch, and take its first point",
        consumes: ["application/json", "multipart/form-data"],
        response: { 201: Watch },
      },
    },
    async (request, reply) => {
      const { uploads, options } = await readSubmission(request);
      const { name, follow, schedule, ...given } = options;
      const settings = parseWatchSettings({ name, follow, schedule });
      const run = watchRequest(await inspect(uploads, given), settings.follow, given);
      const watch = await showWatch(store, await createWatch(store, settings, run, callerOf(request).name));
      return reply.code(201).header("location", `/api/v1/watches/${watch.name}`).send(watch);
    },
  );

  app.get(
    "/api/v1/watches",
    { schema: { summary: "List watches", response: { 200: WatchList } } },
    async () => ({ items: await listWatches(store) }),
  );

  app.get(
    "/api/v1/watches/:name",
    { schema: { summary: "Show a watch", params, response: { 200: Watch } } },
    async ({ params }) => showWatch(store, await findWatch(store, params.name)),
  );

  app.get(
    "/api/v1/watches/:name/points",
    {
      schema: {
        summary: "List a watch's points, newest first",
        params,
        querystring: PageQuery,
        response: { 200: PointPage },
      },
    },
    async ({ params, query }) => listPoints(store, (await findWatch(store, params.name)).id, query),
  );

  app.get(
    "/api/v1/watches/:name/suite",
    { schema: { summary: "Show the history of a watched suite", params, response: { 200: SuiteHistory } } },
    async ({ params }) => suiteHistory(store, await findWatch(store, params.name)),
  );

  app.patch(
    "/api/v1/watches/:name",
    {
      bodyLimit: MAX_UPLOAD_BYTES,
      schema: {
        summary: "Pause, resume or reschedule a watch, or change what it follows, its files or its options",
        params,
        body: WatchUpdate,
        response: { 200: Watch },
      },
    },
    async (request) => {
      const { name } = request.params;
      const watch = await ownWatch(request, name);
      await updateWatch(store, watch, request.body, changedRequest(watch, request.body));
      return showWatch(store, await findWatch(store, name));
    },
  );

  await app.register(async (scope) => {
    const bodiless = scope.withTypeProvider<ZodTypeProvider>();
    ignoreBodies(bodiless);

    bodiless.post(
      "/api/v1/watches/:name/run",
      {
        schema: {
          summary: "Take a point now, unless one is under way",
          params,
          response: { 202: WatchPoint },
        },
      },
      async (request, reply) => {
        const { id } = await ownWatch(request, request.params.name);
        await openPoint(store, id);
        const [point] = (await listPoints(store, id, { limit: 1 })).items;
        if (point) return reply.code(202).send(point);
        throw new HttpError(404, "That watch has just been removed.");
      },
    );

    bodiless.delete(
      "/api/v1/watches/:name",
      {
        schema: {
          summary: "Remove a watch, with its points and alerts",
          params,
          response: { 204: z.undefined() },
        },
      },
      async (request, reply) => {
        await deleteWatch(store, await ownWatch(request, request.params.name));
        return reply.code(204).send();
      },
    );
  });
};
