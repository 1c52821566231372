import { setTimeout as sleep } from "node:timers/promises";
import { checkPostgres, readFleet } from "@cubisect/store";
import * as z from "zod";
import type { Routes } from "../plugin.ts";

const Health = z.object({
  status: z.enum(["ok", "down"]),
  postgres: z.boolean().describe("Whether it answers, and has room on its disk"),
  redis: z.boolean(),
  workers: z.int().describe("How many are online. With none, jobs are accepted and wait"),
});

export const health: Routes = async (app, { store }) => {
  app.get(
    "/healthz",
    { schema: { summary: "Say whether the service can work", response: { 200: Health, 503: Health } } },
    async (_, reply) => {
      // Redis is written to, because one that is out of disk or memory still answers a ping.
      const [fleet, hasRoom, written] = await Promise.all([
        unlessSlow(readFleet(store)),
        unlessSlow(checkPostgres(store).then(() => true)),
        unlessSlow(store.redis.set("cubisect:health", "", "EX", 60)),
      ]);
      const ok = Boolean(fleet && hasRoom && written);
      return reply.code(ok ? 200 : 503).send({
        status: ok ? "ok" : "down",
        postgres: Boolean(fleet && hasRoom),
        redis: Boolean(written),
        workers: fleet?.filter(({ state }) => state === "online").length ?? 0,
      });
    },
  );
};

/** Resolves to undefined if the work fails or takes more than three seconds. */
function unlessSlow<T>(work: Promise<T>): Promise<T | undefined> {
  return Promise.race([work, sleep(3000, undefined, { ref: false })]).catch(() => undefined);
}
