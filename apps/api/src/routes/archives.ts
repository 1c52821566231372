import { ArchiveDigest, FLEET_PATH } from "@cubisect/model";
import { HttpError, heldCall } from "@cubisect/store";
import * as z from "zod";
import type { Routes } from "../plugin.ts";
import { SharedCache } from "../shared-cache.ts";
import { WORKERS_ONLY as config, guardWorkers, WorkerId } from "../worker-access.ts";

const params = WorkerId.extend({ taskId: z.uuid(), digest: ArchiveDigest });
const Length = z.looseObject({ "content-length": z.coerce.number().int().positive() });

/** The shared cache. A worker writes only for a build that it holds, and reads only what its trial names. */
export const archives: Routes = async (app, { store, archiveFolder }) => {
  const { sharedCacheBytes } = store.policy;
  if (!archiveFolder || sharedCacheBytes === 0) return;
  const cache = new SharedCache(archiveFolder, sharedCacheBytes);
  const path = `${FLEET_PATH}/workers/:id/tasks/:taskId/archives/:digest`;
  guardWorkers(app, store);
  app.addContentTypeParser("application/x-tar", (_, __, done) => done(null));

  async function requireBuild({ id, taskId }: z.infer<typeof params>): Promise<void> {
    const call = await heldCall(store, taskId, id);
    if (call?.method !== "prepare") throw new HttpError(404, "This worker holds no such build.");
  }

  app.get(`${path}/presence`, { config, schema: { params } }, async (request) => {
    await requireBuild(request.params);
    return { present: await cache.has(request.params.digest) };
  });

  app.put(path, { config, schema: { params, headers: Length } }, async (request) => {
    await requireBuild(request.params);
    await cache.write(request.params.digest, request.headers["content-length"], request.raw);
    return {};
  });

  app.get(path, { config, exposeHeadRoute: false, schema: { params } }, async (request, reply) => {
    const { id, taskId, digest } = request.params;
    const call = await heldCall(store, taskId, id);
    const named = call?.method === "trial" ? Object.values(call.shared ?? {}) : [];
    if (!named.some((step) => step.digest === digest))
      throw new HttpError(404, "This worker needs no such archive.");
    return reply.type("application/x-tar").send(await cache.read(digest));
  });
};
