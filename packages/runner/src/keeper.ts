import { type ChildProcessByStdio, spawn } from "node:child_process";
import { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import type { Executed } from "./execution.ts";

const REQUESTS = { begin: "b", end: "e", health: "h" };
/** A GPU that takes longer than this to answer has hung. */
const TIMEOUT_MS = 30_000;

interface Answer {
  throttled?: boolean;
  shared?: boolean;
}

interface KeeperProcess {
  child: ChildProcessByStdio<Writable, Readable, null>;
  lines: AsyncIterator<string>;
  closed: Promise<unknown>;
}

/** Controls the native process that keeps one GPU awake and watches it. It starts on first use, and after a crash. */
export class Keeper {
  #process: KeeperProcess | undefined;
  readonly #runs = new Set<{ overlapped: boolean }>();

  constructor(
    private readonly program: string,
    private readonly uuid: string,
  ) {}

  /**
   * Runs the work, and reports whether throttling or another user of the GPU disturbed its timings. With a `turn`,
   * the work starts at once, and is told when the watch has begun and it may use the GPU.
   */
  async watch<Result>(
    work: (turn?: Promise<void>) => Promise<Result>,
    turn?: Promise<void>,
  ): Promise<[Result, Executed["disturbed"]]> {
    const run = { overlapped: false };
    let isOver = false;
    const begin = async () => {
      if (isOver) return;
      this.#runs.add(run);
      if (this.#runs.size > 1) for (const each of this.#runs) each.overlapped = true;
      await this.#ask("begin");
    };
    const end = async () => {
      isOver = true;
      return this.#runs.has(run) ? this.#ask("end") : undefined;
    };
    try {
      if (!turn) await begin();
      const result = await work(turn?.then(begin)).catch((error) => {
        void end();
        throw error;
      });
      const { shared, throttled } = (await end()) ?? {};
      return [result, shared || run.overlapped ? "shared" : throttled ? "throttled" : undefined];
    } finally {
      this.#runs.delete(run);
    }
  }

  async healthy(): Promise<boolean> {
    const wasRunning = this.#process !== undefined;
    // Another process's fault can break the keeper's context on a healthy GPU, so a new keeper is asked too.
    return !!((await this.#ask("health")) ?? (wasRunning && (await this.#ask("health"))));
  }

  async close(): Promise<void> {
    const running = this.#process;
    this.#process = undefined;
    if (!running) return;
    running.child.kill("SIGKILL");
    await withTimeout(running.closed);
  }

  /** Sends a request. Returns undefined if the keeper has died or hangs. */
  async #ask(request: keyof typeof REQUESTS): Promise<Answer | undefined> {
    if (request === "end" && !this.#process) return undefined;
    this.#process ??= this.#start();
    const running = this.#process;
    running.child.stdin.write(REQUESTS[request]);
    const line = await withTimeout(running.lines.next());
    if (line && !line.done) return JSON.parse(line.value);
    running.child.kill("SIGKILL");
    if (this.#process === running) this.#process = undefined;
    return undefined;
  }

  #start(): KeeperProcess {
    const env = { ...process.env, CUDA_CACHE_DISABLE: "1" };
    const child = spawn(this.program, [this.uuid], {
      env,
      detached: true,
      stdio: ["pipe", "pipe", "ignore"],
    });
    const closed = new Promise((done) => child.on("close", done).on("error", done));
    child.stdin.on("error", () => {});
    // An idle keeper must not keep this process from exiting.
    child.unref();
    for (const stream of [child.stdin, child.stdout]) if (stream instanceof Socket) stream.unref();
    return { child, closed, lines: createInterface(child.stdout)[Symbol.asyncIterator]() };
  }
}

function withTimeout<Result>(waited: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, TIMEOUT_MS, undefined);
    waited.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}
