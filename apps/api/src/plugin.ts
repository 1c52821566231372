import type { Store } from "@cubisect/store";
import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import type { ApiSettings } from "./settings.ts";

export interface Service {
  store: Store;
  settings: ApiSettings;
}

/** A Fastify plugin that adds a group of routes. */
export type Routes = FastifyPluginAsyncZod<Service>;
