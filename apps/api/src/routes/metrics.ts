import { readStats, type ServiceStats } from "@cubisect/store";
import type { FastifyInstance } from "fastify";
import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Service } from "../plugin.ts";

const GAUGES: [keyof ServiceStats, name: string, help: string][] = [
  ["jobs", "cubisect_jobs", "Stored jobs"],
  ["trials", "cubisect_trials", "Trials that are waiting for a slot, running or stored"],
  ["workers", "cubisect_workers", "Workers of the last day"],
  ["gpus", "cubisect_gpus", "GPUs of the workers that are online"],
  ["oldestSeconds", "cubisect_oldest_job_seconds", "Age of the oldest job that has not ended"],
];

/** Serves /metrics, and times and logs every request. */
export function serveMetrics(app: FastifyInstance, { store }: Service): void {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const gauges = GAUGES.map(([part, name, help]) => ({
    part,
    gauge: new Gauge({ name, help, labelNames: ["state"], registers }),
  }));
  const durations = new Histogram({
    name: "cubisect_http_request_duration_seconds",
    help: "Time to answer a request",
    labelNames: ["method", "route", "status"],
    registers,
  });

  app.addHook(
    "onResponse",
    async ({ method, url, routeOptions, caller, log }, { statusCode: status, elapsedTime }) => {
      durations.observe({ method, route: routeOptions.url ?? "none", status }, elapsedTime / 1000);
      const line = { method, url, status, caller: caller?.name, ms: Math.round(elapsedTime) };
      log[method === "GET" || caller?.role === "worker" ? "debug" : "info"](line, "request");
    },
  );

  app.get(
    "/metrics",
    { config: { access: "reader" }, schema: { summary: "Prometheus metrics" } },
    async (_, reply) => {
      const stats = await readStats(store);
      for (const { part, gauge } of gauges) {
        for (const [state, value] of Object.entries(stats[part])) gauge.set({ state }, value);
      }
      return reply.type(registry.contentType).send(await registry.metrics());
    },
  );
}
