import { PassThrough } from "node:stream";
import { HttpError } from "@cubisect/store";
import type { FastifyReply } from "fastify";
import { clientOf } from "./access.ts";

const MAX_STREAMS = 1000;
const MAX_STREAMS_EACH = 100;
const MAX_BACKLOG_BYTES = 32 * 2 ** 20;

const followers = new Map<EventStream, string>();

/** Server-sent events to one client. */
export class EventStream {
  readonly #body = new PassThrough();
  /** Resolves when the client or the server has closed the stream. */
  readonly closed: Promise<void>;

  constructor(reply: FastifyReply) {
    const follower = clientOf(reply.request);
    if ([...followers.values()].filter((other) => other === follower).length >= MAX_STREAMS_EACH) {
      throw new HttpError(429, `You have ${MAX_STREAMS_EACH} event streams open, which is the limit.`);
    }
    if (followers.size >= MAX_STREAMS) {
      throw new HttpError(503, `${MAX_STREAMS} event streams are open. Poll instead.`);
    }
    followers.set(this, follower);
    // A heartbeat, because proxies cut idle connections.
    const heartbeat = setInterval(() => this.#write(":\n\n"), 15_000);
    this.closed = new Promise((resolve) => {
      const close = () => {
        followers.delete(this);
        clearInterval(heartbeat);
        this.#body.destroy();
        resolve();
      };
      if (reply.raw.destroyed) close();
      else reply.raw.once("close", close);
    });
    reply
      .type("text/event-stream")
      .headers({ "cache-control": "no-store", "x-accel-buffering": "no" })
      .send(this.#body);
  }

  send(event: string, data: unknown): void {
    this.#write(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
  }

  end(): void {
    this.#body.end();
  }

  #write(text: string): void {
    if (!this.#body.writable) return;
    // A client that does not keep up is dropped, and starts afresh when it reconnects.
    if (this.#body.writableLength > MAX_BACKLOG_BYTES) this.#body.destroy();
    else this.#body.write(text);
  }
}
