import { RELEASE_HEADER } from "@cubisect/model";
import { HttpError, type Store } from "@cubisect/store";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { LRUCache } from "lru-cache";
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
  // A worker never changes its token, so a match is remembered.
  const tokens = new LRUCache<string, string>({ max: 10_000 });
  app.addHook("onRequest", async (request) => {
    requireSameRelease(request);
    const id = WorkerId.safeParse(request.params).data?.id;
    const { name } = callerOf(request);
    if (id && tokens.get(id) === name) return;
    if (id && (await store.db.worker.count({ where: { id, token: name } })) > 0) tokens.set(id, name);
    else throw new HttpError(404, "This token has no such worker.");
  });
}
