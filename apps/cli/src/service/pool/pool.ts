import { type Demand, InputError } from "@cubisect/model";
import { BackgroundLoop, type Log, openLog } from "@cubisect/store";
import { FleetClient } from "@cubisect/worker";
import { drainSecondsFrom, runUntilSignalled } from "../lifetime.ts";
import { secondsFrom } from "../work.ts";
import { workersToAdd } from "./size.ts";
import { SlurmAllocations } from "./slurm.ts";

const POLL_SECONDS = 2;
const MAX_PAUSE_SECONDS = 300;

export function poolSlurm(sbatchOptions: string[], options: { server: string; max: string; idle: string }) {
  const { server } = options;
  if (!/^[1-9]\d{0,4}$/.test(options.max)) {
    throw new InputError(`--max ${options.max} is not a number of workers. Write it like --max 8.`);
  }
  const client = new FleetClient(server, process.env);
  const allocations = new SlurmAllocations({
    server,
    sbatchOptions,
    idleSeconds: secondsFrom("--idle", options.idle),
    drainSeconds: drainSecondsFrom(process.env),
  });
  const log = openLog(process.env);

  return runUntilSignalled(async ({ atEnd, end }) => {
    await client.check();
    await allocations.check();
    client.refused.addEventListener("abort", () => end(client.refused.reason));
    const pool = new Pool(allocations, Number(options.max), log);
    atEnd(() => pool.cancelPending());
    const following = new BackgroundLoop(log, POLL_SECONDS, async () =>
      pool.follow(await client.json<Demand>("/demand", { signal: AbortSignal.timeout(30_000) })),
    );
    atEnd(() => following.stop());
    console.log(`The pool is ready, and submits up to ${options.max} workers for ${server}.`);
  });
}

/** Submits workers while trials wait. They leave by themselves. */
class Pool {
  /** Rounds of submissions since a worker last joined. Workers that cannot start must not flood the cluster. */
  #fruitless = 0;
  #submittedAt = 0;
  #workers = 0;
  #mayHavePending = true;

  constructor(
    private readonly allocations: SlurmAllocations,
    private readonly max: number,
    private readonly log: Log,
  ) {}

  async follow(demand: Demand): Promise<void> {
    if (demand.workers > this.#workers || demand.trials === 0) this.#fruitless = 0;
    this.#workers = demand.workers;
    // Between two trials of a job nothing waits, so a place in Slurm's queue is given up only when all is done.
    if (demand.trials === 0) return this.cancelPending();
    const pause = Math.min(POLL_SECONDS * 2 ** this.#fruitless, MAX_PAUSE_SECONDS);
    if (demand.waiting === 0 || Date.now() < this.#submittedAt + pause * 1000) return;

    const count = workersToAdd(demand, (await this.allocations.list()).length, this.max);
    if (count === 0) return;
    this.#fruitless++;
    this.#submittedAt = Date.now();
    this.#mayHavePending = true;
    for (let done = 0; done < count; done++) {
      this.log.info(
        { allocation: await this.allocations.submit(), waiting: demand.waiting },
        "worker submitted",
      );
    }
  }

  async cancelPending(): Promise<void> {
    if (!this.#mayHavePending) return;
    const pending = (await this.allocations.list()).filter(({ isPending }) => isPending);
    await this.allocations.cancelPending(pending.map(({ id }) => id));
    this.#mayHavePending = false;
  }
}
