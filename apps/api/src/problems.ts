import { STATUS_CODES } from "node:http";
import { InputError, type Problem } from "@cubisect/model";
import { isDiskFull, isOutage, messageOf } from "@cubisect/store";
import type { FastifyError, FastifyInstance, FastifyReply } from "fastify";

export function sendProblem(reply: FastifyReply, status: number, detail: string): FastifyReply {
  const problem: Problem = { type: "about:blank", title: STATUS_CODES[status] ?? "Error", status, detail };
  if (status === 401) reply.header("www-authenticate", "Bearer");
  if ((status === 429 || status === 503) && !reply.hasHeader("retry-after")) reply.header("retry-after", 5);
  return reply.code(status).type("application/problem+json").send(problem);
}

/** Makes every error an RFC 9457 document. */
export function answerWithProblems(app: FastifyInstance): void {
  app.setNotFoundHandler((_, reply) =>
    sendProblem(reply, 404, "There is no such route. /openapi.json lists them."),
  );
  app.setErrorHandler<FastifyError>((error, request, reply) => {
    const status = error.statusCode ?? (error instanceof InputError ? 400 : 500);
    const send = (detail: string, code = status) => sendProblem(reply, code, detail);
    if (error.code === "FST_ERR_CTP_INVALID_MEDIA_TYPE") {
      return send("Send JSON with `Content-Type: application/json`, or a multipart form.");
    }
    if (error.code === "FST_ERR_CTP_BODY_TOO_LARGE") {
      // A client that is disconnected in mid-upload never reads the error, so the connection stays open.
      reply.removeHeader("connection");
      return send(`The body may hold ${request.routeOptions.bodyLimit / 2 ** 20} MiB.`);
    }
    if (error instanceof InputError || status < 500) return send(error.message);
    if (isOutage(error)) {
      request.log.warn({ url: request.url, reason: messageOf(error) }, "request failed");
      if (isDiskFull(error))
        return send("The service's disk is full. Its operator must free some space.", 503);
      return send("The service cannot use its database or queue just now. Try again shortly.", 503);
    }
    request.log.error({ url: request.url, err: error }, "request failed");
    return send(`The service failed. Its log says why, under ${request.id}.`, 500);
  });
}
