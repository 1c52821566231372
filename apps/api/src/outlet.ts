import { PassThrough } from "node:stream";
import type { FastifyReply } from "fastify";

/** A client may read nothing for the longer time, unless this much is waiting for all clients together. */
const MAX_BACKLOG_BYTES = 32 * 2 ** 20;
const MAX_STALL_MS = 60_000;
const SHORT_STALL_MS = 2000;
const PIECE_BYTES = 2 ** 16;

/** The bytes that wait for each reader. */
const backlogs = new Map<Outlet, number>();

/** A reply that is written only as fast as its client reads it. A client that stops reading is dropped. */
export class Outlet {
  readonly #body = new PassThrough();
  #resume = () => {};
  /** Resolves when the client or the server has closed the reply. */
  readonly closed: Promise<void>;

  constructor(private readonly reply: FastifyReply) {
    this.#body.on("drain", () => this.#resume());
    this.closed = new Promise((resolve) => {
      const close = () => resolve(this.drop());
      if (reply.raw.destroyed) close();
      else reply.raw.once("close", close);
    });
    reply.send(this.#body);
  }

  get isOpen(): boolean {
    return this.#body.writable;
  }

  /** Resolves once the client has taken the text, or is gone. Writes must not overlap. */
  async write(text: string): Promise<void> {
    const bytes = Buffer.from(text);
    for (let at = 0; at < bytes.length && this.isOpen; at += PIECE_BYTES) {
      if (!this.#body.write(bytes.subarray(at, at + PIECE_BYTES))) await this.#drained(bytes.length);
    }
  }

  /** Ends the reply after what was written. */
  end(): void {
    this.#body.end();
  }

  /** Cuts the connection, so that the client cannot take a part of the reply for the whole. */
  drop(): void {
    backlogs.delete(this);
    this.#body.destroy();
    if (!this.reply.raw.writableFinished) this.reply.raw.destroy();
    this.#resume();
  }

  async #drained(bytes: number): Promise<void> {
    const since = Date.now();
    backlogs.set(this, bytes);
    const stall = setInterval(() => {
      const total = [...backlogs.values()].reduce((sum, held) => sum + held, 0);
      if (total > MAX_BACKLOG_BYTES || Date.now() - since > MAX_STALL_MS) this.drop();
    }, SHORT_STALL_MS);
    await new Promise<void>((resolve) => {
      this.#resume = resolve;
    });
    clearInterval(stall);
    backlogs.delete(this);
  }
}
