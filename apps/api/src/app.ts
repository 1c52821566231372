import Fastify, { type FastifyBaseLogger, type FastifyInstance, LogController } from "fastify";
import { validatorCompiler } from "fastify-type-provider-zod";
import { guardAccess } from "./access.ts";
import { Followers } from "./followers.ts";
import { describeApi } from "./openapi.ts";
import type { Service } from "./plugin.ts";
import { answerWithProblems, sendProblem } from "./problems.ts";
import { alerts } from "./routes/alerts.ts";
import { archives } from "./routes/archives.ts";
import { dashboard } from "./routes/dashboard.ts";
import { events } from "./routes/events.ts";
import { fleet } from "./routes/fleet.ts";
import { github } from "./routes/github.ts";
import { health } from "./routes/health.ts";
import { jobs } from "./routes/jobs.ts";
import { serveMetrics } from "./routes/metrics.ts";
import { repositories } from "./routes/repositories.ts";
import { resume } from "./routes/resume.ts";
import { submissions } from "./routes/submissions.ts";
import { watches } from "./routes/watches.ts";
import { workers } from "./routes/workers.ts";

const ROUTES = [
  submissions,
  jobs,
  resume,
  events,
  fleet,
  workers,
  repositories,
  archives,
  watches,
  alerts,
  github,
  health,
  dashboard,
];

export async function buildApp(service: Service): Promise<FastifyInstance> {
  const loggerInstance: FastifyBaseLogger = service.store.log;
  const app = Fastify({
    loggerInstance,
    logController: new LogController({ disableRequestLogging: true }),
    trustProxy: service.settings.trustedProxies,
    frameworkErrors: (error, _, reply) => sendProblem(reply, error.statusCode ?? 400, error.message),
    requestTimeout: 120_000,
    // Event streams never end by themselves.
    forceCloseConnections: true,
  });
  app.setValidatorCompiler(validatorCompiler);
  // Replies are typed by their schemas. Checking them again would double the time that a long job takes to load.
  app.setSerializerCompiler(() => (reply) => JSON.stringify(reply));
  answerWithProblems(app);
  await guardAccess(app, service);
  app.decorate("followers", new Followers(service.store)).addHook("onClose", () => app.followers.stop());
  await describeApi(app);
  serveMetrics(app, service);
  for (const routes of ROUTES) await app.register(routes, service);
  return app;
}
