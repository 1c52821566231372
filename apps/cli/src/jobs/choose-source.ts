import { jobsInHome } from "./in-home.ts";
import { jobsOn } from "./on-service.ts";
import type { JobSource } from "./source.ts";

export function jobSource({ server }: { server?: string }): JobSource {
  return server ? jobsOn(server) : jobsInHome();
}
