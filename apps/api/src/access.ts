import { type Caller, Role } from "@cubisect/model";
import { digestOf, HttpError, holderOf } from "@cubisect/store";
import rateLimit from "@fastify/rate-limit";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { LRUCache } from "lru-cache";
import type { Service } from "./plugin.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** The lowest role that may call the route. Under /api/ it defaults to `reader` for GET, else `submitter`. */
    access?: Role | "anyone";
    /** The route is expensive, so it also counts against a tighter rate limit. */
    costly?: boolean;
  }
  interface FastifyRequest {
    caller: Caller | null;
    /** Set if the token is a stored one, which can be revoked. */
    tokenDigest: string | null;
  }
}

const NEEDS_TOKEN =
  "This needs a token. Send it as `Authorization: Bearer TOKEN`, or set CUBISECT_TOKEN for the CLI.";

export function accessOf(method: string, url: string | undefined, given?: Role | "anyone"): Role | "anyone" {
  if (given) return given;
  if (!url?.startsWith("/api/")) return "anyone";
  return method === "GET" || method === "HEAD" ? "reader" : "submitter";
}

export function callerOf(request: FastifyRequest): Caller {
  if (request.caller) return request.caller;
  throw new HttpError(401, NEEDS_TOKEN);
}

/** The key that limits are counted under: the caller's token, or else its address. */
export function clientOf({ caller, ip }: FastifyRequest): string {
  return caller ? `token ${caller.name}` : ip;
}

/** Checks each request's token, rate and role, before its body is read. */
export async function guardAccess(app: FastifyInstance, { store, settings }: Service): Promise<void> {
  await app.register(rateLimit, { global: false });
  const limiter = (max: number) => {
    const count = app.createRateLimit({ max, timeWindow: 60_000, keyGenerator: clientOf });
    return async (request: FastifyRequest) => {
      const counted = await count(request);
      return counted.isAllowed || !counted.isExceeded ? undefined : counted;
    };
  };
  const overLimit = limiter(settings.rateLimit);
  const overTightLimit = limiter(Math.ceil(settings.rateLimit / 20));
  const adminDigest = settings.adminToken && digestOf(settings.adminToken);

  // A fleet asks many times a second with one token.
  const workerTokens = new LRUCache<string, Caller>({ max: 1000, ttl: 1000 });
  async function holderFor(access: Role, secret: string): Promise<Caller | null> {
    const known = access === "worker" && workerTokens.get(digestOf(secret));
    if (known) return known;
    const holder = await holderOf(store, secret);
    if (holder?.role === "worker") workerTokens.set(digestOf(secret), holder);
    return holder;
  }

  app.decorateRequest("caller", null).decorateRequest("tokenDigest", null);
  app.addHook("onRequest", async (request, reply) => {
    reply.header("x-content-type-options", "nosniff");
    const { url, config } = request.routeOptions;
    const access = accessOf(request.method, url, config.access);
    if (access === "anyone") return;

    const secret = request.headers.authorization?.match(/^Bearer +(.+)$/i)?.[1];
    if (secret) {
      // Digests are compared, so that the comparison's timing reveals nothing about the secret.
      const isAdmin = digestOf(secret) === adminDigest;
      request.caller = isAdmin ? { name: "admin", role: "admin" } : await holderFor(access, secret);
      if (!isAdmin) request.tokenDigest = digestOf(secret);
    }
    // A whole fleet may share one token, and a worker that is slowed down would count as dead.
    if (access === "worker" && request.caller?.role === "worker") return;
    const over = (await overLimit(request)) ?? (config.costly ? await overTightLimit(request) : undefined);
    if (over) {
      reply.header("retry-after", over.ttlInSeconds);
      throw new HttpError(
        429,
        `The limit is ${over.max} such requests a minute. Try again in ${over.ttlInSeconds} s.`,
      );
    }
    if (secret && !request.caller)
      throw new HttpError(401, "That token is not known here. It may have been revoked.");
    if (access === "reader" && !settings.private) return;
    const { role } = callerOf(request);
    if (role === "worker" || Role.options.indexOf(role) < Role.options.indexOf(access)) {
      throw new HttpError(403, `This needs the role ${access}, and that token's is ${role}.`);
    }
  });
}
