import { RELEASE_HEADER } from "@cubisect/model";
import { HttpError, type Store } from "@cubisect/store";
import type { FastifyInstance, FastifyRequest } from "fastify";
import * as z from "zod";
import { version } from "../../../package.json";
import { callerOf } from "./access.ts";

export const WORKERS_ONLY = { access: "worker" } as const;

export const WorkerId = z.object({ id: z.string().regex(/^[0-9a-f]{8}$/) });

/** Another release may judge a trial differently, or not understand its order. An autoscaler names no release. */
export function requireSameRelease({ headers }: FastifyRequest, { mayBeUnnamed = false } = {}): void {
  const release = headers[RELEASE_HEADER];
  if (release === version || (mayBeUnnamed && !release)) return;
  throw new HttpError(
    409,
    `This service is cubisect ${version}, and this worker is ${release ?? "of no known release"}. Install ${version} on it.`,
  );
}

/** Lets a token call these routes only for the workers that it has registered. */
export function guardWorkers(app: FastifyInstance, store: Store): void {
  app.addHook("onRequest", async (request) => {
    requireSameRelease(request);
    const id = WorkerId.safeParse(request.params).data?.id;
    const worker = id && (await store.db.worker.findUnique({ where: { id }, select: { token: true } }));
    if (!worker || worker.token !== callerOf(request).name)
      throw new HttpError(404, "This token has no such worker.");
  });
}
