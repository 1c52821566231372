import { Demand, FLEET_PATH, Gpu, Observation, SharedSteps, WorkerInfo } from "@cubisect/model";
import {
  assignTasks,
  endedAmong,
  HttpError,
  heartbeat,
  heldTasks,
  readDemand,
  readOwnedRequest,
  replyToTask,
  type TaskReply,
} from "@cubisect/store";
import * as z from "zod";
import { callerOf } from "../access.ts";
import type { Routes } from "../plugin.ts";
import { WORKERS_ONLY as config, guardWorkers, requireSameRelease, WorkerId } from "../worker-access.ts";

// A worker must be of the service's own release, so its routes are no part of the documented API.

const MAX_REPLY_BYTES = 128 * 2 ** 20;

const name = z.string().regex(/^[\w-]{1,64}$/);
const text = z.string().regex(/^\P{Cc}{0,300}$/u);

const Heartbeat = WorkerInfo.pick({ gpus: true }).extend({
  host: text,
  platform: text,
  state: z.enum(["online", "draining", "stopped"]),
  slots: z.int().min(1).max(10_000),
});

const Capacity = z.object({
  holding: z.array(name),
  wants: z.object({ slots: z.int(), classQueue: z.string().regex(/^trials-[0-9a-f]{16}$/) }).optional(),
});

const Reply = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("answer"), workerId: name }),
  z.object({
    kind: z.literal("trial"),
    result: z.object({ observation: Observation }),
    site: z.object({ workerId: name, host: text, platform: text, gpu: Gpu.optional() }),
  }),
  z.object({ kind: z.literal("prepared"), shared: SharedSteps }),
  z.object({ kind: z.enum(["refused", "trouble"]), message: z.string() }),
]);

export const workers: Routes = async (app, { store }) => {
  const path = `${FLEET_PATH}/workers/:id`;

  app.get(
    `${FLEET_PATH}/demand`,
    { config, schema: { summary: "Count the trials that need workers", response: { 200: Demand } } },
    (request) => {
      requireSameRelease(request, { mayBeUnnamed: true });
      return readDemand(store, callerOf(request).name);
    },
  );

  app.post(path, { config, schema: { params: WorkerId, body: Heartbeat } }, async (request) => {
    requireSameRelease(request);
    const { id } = request.params;
    if (await heartbeat(store, { ...request.body, id }, callerOf(request).name)) {
      return { leaseSeconds: store.policy.leaseSeconds };
    }
    throw new HttpError(403, `The worker ${id} is not this token's.`);
  });

  await app.register(async (scope) => {
    guardWorkers(scope, store);
    const own = scope as typeof app;

    own.post(`${path}/tasks`, { config, schema: { params: WorkerId, body: Capacity } }, ({ params, body }) =>
      assignTasks(store, params.id, body),
    );

    own.post(
      `${path}/tasks/:taskId/reply`,
      { config, bodyLimit: MAX_REPLY_BYTES, schema: { params: WorkerId.extend({ taskId: name }) } },
      async ({ params, body }) => {
        const { error } = Reply.safeParse(body);
        if (error) throw new HttpError(400, `That is not a reply to a task. ${z.prettifyError(error)}`);
        return { accepted: await replyToTask(store, params.taskId, params.id, body as TaskReply) };
      },
    );

    own.get(
      `${path}/jobs/:jobId`,
      { config, schema: { params: WorkerId.extend({ jobId: name }) } },
      async ({ params }) => {
        if ((await heldTasks(store, params.id)).some(({ jobId }) => jobId === params.jobId)) {
          return readOwnedRequest(store, params.jobId);
        }
        throw new HttpError(404, `This worker holds no trial of job ${params.jobId}.`);
      },
    );

    own.post(`${path}/ended`, { config, schema: { body: z.array(name).max(10_000) } }, ({ body }) =>
      endedAmong(store, body),
    );

    own.get(
      `${path}/news`,
      { config, exposeHeadRoute: false, schema: { params: WorkerId } },
      async ({ params }, reply) => {
        const stream = app.followers.openUnlimited(reply);
        const tell = (news: string) => void stream.send("news", news);
        const unsubscribe = await store.bus.subscribe(`worker:${params.id}`, tell);
        // Something may have been offered while the worker was not listening.
        tell("offered");
        await stream.closed;
        unsubscribe();
        return reply;
      },
    );
  });
};
