import * as z from "zod";
import { Gpu } from "./observation.ts";

export const WorkerGpu = Gpu.extend({ healthy: z.boolean() });
export type WorkerGpu = z.infer<typeof WorkerGpu>;

export const WorkerInfo = z.object({
  id: z.string().describe("New each time that a worker starts"),
  name: z.string().describe("Its host and id, which tell the workers of one host apart"),
  host: z.string(),
  remote: z.boolean().describe("Whether it reaches the service over HTTP, and so leads no jobs"),
  platform: z.string().describe("Its processor, C library and host compiler. A job keeps to one platform"),
  state: z.enum(["online", "draining", "lost", "stopped"]),
  gpus: z.array(WorkerGpu),
  slots: z.int().describe("How many trials it has under way at most"),
  startedAt: z.iso.datetime(),
  lastSeenAt: z.iso.datetime(),
});
export type WorkerInfo = z.infer<typeof WorkerInfo>;

export function workerName({ host, id }: { host: string; id: string }): string {
  return `${host}-${id}`;
}

/** Where a service has its routes for remote workers, and the headers that those send. */
export const FLEET_PATH = "/api/v1/fleet";
export const RELEASE_HEADER = "cubisect-release";
export const REPOSITORY_HEADER = "cubisect-repository";

/** What an autoscaler needs to know. */
export const Demand = z.object({
  waiting: z.int().describe("Trials that no worker has taken. A queued job counts as one"),
  running: z.int().describe("A job that is between two trials counts as one"),
  trials: z.int().describe("Those two together"),
  workers: z.int().describe("How many of this token's workers are online"),
  slots: z.int().describe("Of those workers together"),
  idleWorkers: z.int().describe("How many of them hold no trial"),
});
export type Demand = z.infer<typeof Demand>;

export const WorkerList = z.object({
  items: z.array(
    WorkerInfo.extend({
      doing: z.array(
        z.object({ jobId: z.string(), title: z.string(), what: z.string(), since: z.iso.datetime() }),
      ),
    }),
  ),
});
export type WorkerList = z.infer<typeof WorkerList>;
