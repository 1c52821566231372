import { BackgroundLoop, HttpError, revokedAmong, type Store } from "@cubisect/store";
import type { FastifyReply, FastifyRequest } from "fastify";
import { clientOf } from "./access.ts";
import { EventStream } from "./event-stream.ts";

declare module "fastify" {
  interface FastifyInstance {
    followers: Followers;
  }
}

const MAX_STREAMS = 1000;
const MAX_STREAMS_EACH = 100;
const CHECK_SECONDS = 2;

/** The open event streams. It limits their number, and ends those whose token has been revoked. */
export class Followers {
  readonly #streams = new Map<EventStream, FastifyRequest>();
  readonly #checking: BackgroundLoop;

  constructor(private readonly store: Store) {
    this.#checking = new BackgroundLoop(store.log, CHECK_SECONDS, () => this.#dropRevoked());
  }

  open(reply: FastifyReply): EventStream {
    const client = clientOf(reply.request);
    const limited = [...this.#streams.values()].filter(
      ({ routeOptions }) => routeOptions.config.access !== "worker",
    );
    if (limited.filter((other) => clientOf(other) === client).length >= MAX_STREAMS_EACH) {
      throw new HttpError(429, `You have ${MAX_STREAMS_EACH} event streams open, which is the limit.`);
    }
    if (limited.length >= MAX_STREAMS) {
      throw new HttpError(503, `${MAX_STREAMS} event streams are open. Poll instead.`);
    }
    return this.openUnlimited(reply);
  }

  /** For workers, of which a whole fleet may share one token. */
  openUnlimited(reply: FastifyReply): EventStream {
    const stream = new EventStream(reply);
    this.#streams.set(stream, reply.request);
    void stream.closed.then(() => this.#streams.delete(stream));
    return stream;
  }

  stop(): Promise<void> {
    return this.#checking.stop();
  }

  async #dropRevoked(): Promise<void> {
    const digests = new Set([...this.#streams.values()].flatMap(({ tokenDigest }) => tokenDigest ?? []));
    if (digests.size === 0) return;
    const revoked = await revokedAmong(this.store, [...digests]);
    for (const [stream, { tokenDigest }] of this.#streams) {
      if (tokenDigest && revoked.has(tokenDigest)) stream.drop();
    }
  }
}
