import { EventEmitter } from "node:events";
import type { Progress } from "@cubisect/model";
import type { Redis } from "ioredis";

export type WorkerNews = "offered" | "withdrawn" | "replied";

export interface Topics {
  /** The id of a job whose summary has changed. */
  jobs: string;
  [job: `job:${string}`]: Progress | { type: "changed" };
  [worker: `worker:${string}`]: WorkerNews;
}

/** Redis pub/sub between processes. It only cuts latency: a message may be lost, so each listener also polls. */
export class Bus {
  readonly #messages = new EventEmitter().setMaxListeners(0);
  readonly #gaps = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly publisher: Redis,
    private readonly subscriber: Redis,
  ) {
    subscriber.on("message", (topic, message) => this.#messages.emit(topic, JSON.parse(message)));
    subscriber.on("ready", async () => {
      await Promise.all(this.#messages.eventNames().map((topic) => this.#listen(String(topic))));
      this.#gaps.emit("gap");
    });
  }

  publish<Topic extends keyof Topics>(topic: Topic, message: Topics[Topic]): void {
    this.publisher.publish(topic, JSON.stringify(message)).catch(() => {});
  }

  /** Returns a function that unsubscribes. `onGap` is called when messages may have been missed. */
  async subscribe<Topic extends keyof Topics>(
    topic: Topic,
    onMessage: (message: Topics[Topic]) => void,
    onGap = () => {},
  ): Promise<() => void> {
    this.#messages.on(topic, onMessage);
    this.#gaps.on("gap", onGap);
    await this.#listen(topic);
    return () => {
      this.#messages.off(topic, onMessage);
      this.#gaps.off("gap", onGap);
      if (this.#messages.listenerCount(topic) === 0) this.subscriber.unsubscribe(topic).catch(() => {});
    };
  }

  /** Tells those who follow this job, or the list of jobs, that the job has changed. */
  announce(jobId: string): void {
    this.publish(`job:${jobId}`, { type: "changed" });
    this.publish("jobs", jobId);
  }

  async #listen(topic: string): Promise<void> {
    await this.subscriber.subscribe(topic).catch(() => {});
  }
}
