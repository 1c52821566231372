import { createHash, randomUUID } from "node:crypto";
import type { WorkerInfo } from "@cubisect/model";
import { createRedisBackend, Queue, type QueueOptions, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { LRUCache } from "lru-cache";

/** The queue that all workers with the same platform, GPU models and drivers take trials from. */
export function classQueue({ platform, gpus }: Pick<WorkerInfo, "platform" | "gpus">): string {
  const kinds = new Set(
    gpus.filter(({ healthy }) => healthy).map(({ model, driver }) => `${model} ${driver}`),
  );
  const hardware = JSON.stringify([platform, ...[...kinds].sort()]);
  return `trials-${createHash("sha256").update(hardware).digest("hex").slice(0, 16)}`;
}

/** For trials that not all of a class may take, such as timings, which keep to one GPU. */
export const ownQueue = (workerId: string) => `trials-for-${workerId}`;

/** For calls that need no slot, and so must not wait behind trials. */
export const queryQueue = (workerId: string) => `queries-for-${workerId}`;

interface Item {
  taskId: string;
}

/** Three for each worker of a large fleet. */
const MAX_OPEN_QUEUES = 4000;

/**
 * The BullMQ queues that tasks are released to. An item is done with as soon as it is taken. The lease is the task's
 * row and not BullMQ's lock, so that running trials outlive a Redis that loses its data.
 */
export class TaskQueues {
  readonly #queues: LRUCache<string, Queue<Item>>;
  readonly #consumers: LRUCache<string, Worker<Item>>;

  /** While Redis is down, calls on `connection` must fail at once. */
  constructor(connection: Redis) {
    const options: QueueOptions = {
      connection,
      prefix: "cubisect",
      skipVersionCheck: true,
      skipWaitingForReady: true,
    };
    const streams = { events: { maxLen: 10 } };
    // Left to itself, each consumer would open a second connection, for a blocking wait that is never made here.
    const shared: typeof createRedisBackend = (name, withDefaults) => createRedisBackend(name, withDefaults);
    const dispose = (open: Queue<Item> | Worker<Item>) => void open.close().catch(() => {});
    this.#queues = new LRUCache({
      max: MAX_OPEN_QUEUES,
      memoMethod: (name) => new Queue<Item>(name, { ...options, streams }).on("error", () => {}),
      dispose,
    });
    this.#consumers = new LRUCache({
      max: MAX_OPEN_QUEUES,
      memoMethod: (name) => new Worker<Item>(name, null, options, shared).on("error", () => {}),
      dispose,
    });
  }

  async add(queue: string, taskId: string): Promise<void> {
    await this.#queues.memo(queue).add("task", { taskId }, { removeOnComplete: true });
  }

  /** The id of the task at the head of a queue. It may have been taken or withdrawn since it was added. */
  async take(queue: string): Promise<string | undefined> {
    const lock = randomUUID();
    const item = await this.#consumers.memo(queue).getNextJob(lock, { block: false });
    await item?.moveToCompleted(null, lock, false);
    return item?.data.taskId;
  }

  async removeQueuesOf(workerId: string): Promise<void> {
    for (const queue of [ownQueue(workerId), queryQueue(workerId)]) {
      await this.#queues.memo(queue).obliterate({ force: true });
      this.#queues.delete(queue);
      this.#consumers.delete(queue);
    }
  }
}
