import type { FastifyReply } from "fastify";
import { Outlet } from "./outlet.ts";

/** Proxies cut idle connections. */
const HEARTBEAT_MS = 15_000;

/** Server-sent events to one client, in the order in which they were sent. */
export class EventStream {
  readonly #outlet: Outlet;
  #sending = Promise.resolve();
  /** Resolves when the client or the server has closed the stream. */
  readonly closed: Promise<void>;

  constructor(reply: FastifyReply) {
    reply.type("text/event-stream").headers({ "cache-control": "no-store", "x-accel-buffering": "no" });
    this.#outlet = new Outlet(reply);
    const heartbeat = setInterval(() => this.#inTurn((outlet) => outlet.write(":\n\n")), HEARTBEAT_MS);
    this.closed = this.#outlet.closed.then(() => clearInterval(heartbeat));
  }

  /** Resolves once the client has taken the event, or is gone. */
  send(event: string, data: unknown): Promise<void> {
    return this.#inTurn((outlet) => outlet.write(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`));
  }

  /** For an event that is too large to hold. `writeData` writes JSON with no line break. */
  sendInParts(event: string, writeData: (outlet: Outlet) => Promise<void>): Promise<void> {
    return this.#inTurn(async (outlet) => {
      await outlet.write(`event: ${event}\ndata: `);
      await writeData(outlet);
      await outlet.write("\n\n");
    });
  }

  end(): void {
    this.#outlet.end();
  }

  drop(): void {
    this.#outlet.drop();
  }

  /** After half an event nothing else can be sent, so a failure drops the client, which then reconnects. */
  #inTurn(write: (outlet: Outlet) => Promise<void>): Promise<void> {
    this.#sending = this.#sending.then(() => write(this.#outlet)).catch(() => this.drop());
    return this.#sending;
  }
}
