import { once } from "node:events";
import { InputError } from "@cubisect/model";
import { PrismaPg } from "@prisma/adapter-pg";
import { type Processor, Queue, Worker } from "bullmq";
import { Redis, type RedisOptions } from "ioredis";
import pg from "pg";
import { Bus } from "./bus.ts";
import { PrismaClient } from "./generated/client.ts";
import { type Log, messageOf } from "./log.ts";
import { migrate } from "./migrate.ts";
import { type Policy, policyFrom } from "./settings.ts";
import { TaskQueues } from "./task-queues.ts";

export interface Addresses {
  databaseUrl: string;
  /** A URL, or a Unix socket's path. */
  redisUrl: string;
}

export interface Database {
  db: PrismaClient;
  close(): Promise<void>;
}

/** Connects to Postgres, and brings its tables up to date. */
export async function openDatabase(connectionString: string): Promise<Database> {
  const pool = new pg.Pool({
    connectionString,
    max: 6,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    // Prisma reads every time as UTC.
    options: "-c TimeZone=UTC",
  });
  // A broken connection also fails the query that was using it, so the error is handled there.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  const client = await pool.connect().catch((error) => {
    throw new InputError(`Postgres cannot be reached (${messageOf(error)}). Check DATABASE_URL.`);
  });
  await migrate(client).finally(() => client.release(true));
  const db = new PrismaClient({
    adapter: new PrismaPg(pool, { disposeExternalPool: true }),
    transactionOptions: { maxWait: 10_000, timeout: 60_000 },
  });
  await db.$connect();
  return { db, close: () => db.$disconnect() };
}

/** One process's connections. Postgres is the source of truth: all that is in Redis can be rebuilt from it. */
export class Store {
  readonly redis: Redis;
  readonly bus: Bus;
  readonly taskQueues: TaskQueues;
  policy = policyFrom({});
  readonly #connections: Redis[] = [];
  readonly #queues = new Map<string, Queue>();

  static async open({ databaseUrl, redisUrl }: Addresses, log: Log): Promise<Store> {
    const store = new Store((await openDatabase(databaseUrl)).db, redisUrl, log);
    await once(store.redis, "ready").catch(async (error) => {
      await store.close();
      throw new InputError(`Redis cannot be reached (${messageOf(error)}). Check REDIS_URL.`);
    });
    await store.loadPolicy();
    return store;
  }

  private constructor(
    readonly db: PrismaClient,
    private readonly redisUrl: string,
    readonly log: Log,
  ) {
    const failFast = { enableOfflineQueue: false, commandTimeout: 5000 };
    this.redis = this.#connect(failFast);
    this.bus = new Bus(this.redis, this.#connect({ ...failFast, autoResubscribe: false }));
    this.taskQueues = new TaskQueues(this.redis);
  }

  /** A BullMQ queue to add to. While Redis is down, its calls fail at once. */
  queue(name: string): Queue {
    const queue =
      this.#queues.get(name) ??
      new Queue(name, { connection: this.redis, prefix: "cubisect" }).on("error", () => {});
    this.#queues.set(name, queue);
    return queue;
  }

  /** Takes from a BullMQ queue, until the caller closes what is returned. An item may be delivered twice. */
  consume<Item>(name: string, concurrency: number, processor: Processor<Item>): Worker<Item> {
    const lease = this.policy.leaseSeconds * 1000;
    return new Worker(name, processor, {
      connection: this.#connect({ maxRetriesPerRequest: null }),
      prefix: "cubisect",
      concurrency,
      lockDuration: lease,
      stalledInterval: lease / 2,
      runRetryDelay: 500,
    }).on("error", (error) => this.log.debug({ queue: name, reason: messageOf(error) }, "queue error"));
  }

  async savePolicy(policy: Policy): Promise<void> {
    const setting = { name: "policy", value: JSON.stringify(policy) };
    await this.db.setting.upsert({ where: { name: "policy" }, create: setting, update: setting });
    this.policy = policy;
  }

  async loadPolicy(): Promise<void> {
    const setting = await this.db.setting.findUnique({ where: { name: "policy" } });
    if (setting) this.policy = { ...this.policy, ...JSON.parse(setting.value) };
  }

  async close(): Promise<void> {
    for (const connection of this.#connections) connection.disconnect();
    await this.db.$disconnect();
  }

  #connect(
    options: Pick<RedisOptions, "enableOfflineQueue" | "maxRetriesPerRequest" | "autoResubscribe">,
  ): Redis {
    const connection = new Redis(this.redisUrl, { ...options, retryStrategy: () => 250 });
    this.#connections.push(connection.on("error", () => {}));
    return connection;
  }
}
