import {
  type Axis,
  type CommitInfo,
  type Footprint,
  type Hunk,
  type Lab,
  type Observation,
  type Order,
  type Plan,
  parseRequest,
  type Selection,
  type TrialResult,
} from "@cubisect/model";
import { LETTERS, observed } from "./observations.ts";

export interface Script {
  /** One letter of `LETTERS` for each candidate of the first axis, which are named "0", "1", … */
  history?: string;
  /** More letters, or other meanings for them. */
  letters?: Record<string, Observation>;
  /** Makes the axis one of commits. A position that is not listed follows the one before it. */
  parents?: Record<number, number[]>;
  axis?: Partial<Axis>;
  /** In place of the one axis that `history` makes. */
  plan?: Partial<Plan>;
  /** In place of `history`. Giving nothing falls back on it. */
  observe?: (order: Order, random: () => number) => Observation | undefined;
  /** How often an `F` fails. */
  rate?: number;
  seed?: number;
  parallel?: number;
  /** What a first trial of a selection, and every trial, takes on the lab's own clock. */
  seconds?: { build: number; run: number };
}

/** A lab that follows a script, on a clock of its own. Subclass it for footprints, commits and hunks. */
export class ScriptedLab implements Lab {
  readonly parallel: number;
  readonly axis: Axis;
  /** Of the trials that finished. */
  readonly orders: Order[] = [];
  readonly builds = new Set<string>();
  /** Trials that were cancelled, and those of them that were building. */
  aborted = 0;
  abortedBuilds = 0;
  now = 0;
  readonly #random: () => number;
  readonly #running = new Set<{ endsAt: number; finish: () => void }>();
  #ticking = false;

  constructor(readonly script: Script) {
    const { history = "", parents, axis, parallel = 2, seed = 1 } = script;
    const kind = parents ? "commit" : "toolkit";
    const candidates = [...history].map((_, at) => ({ id: String(at), parents: parents?.[at] }));
    this.axis = { kind, name: kind, candidates, oldEnd: 0, ...axis };
    this.parallel = parallel;
    this.#random = seededRandom(seed);
  }

  get running(): number {
    return this.#running.size;
  }

  async plan(): Promise<Plan> {
    const pins = this.axis.kind === "commit" ? { repo: "repo" } : {};
    return { axes: [this.axis], pins, notes: [], ...this.script.plan };
  }

  async trial(order: Order, signal: AbortSignal): Promise<TrialResult> {
    const { build, run } = this.script.seconds ?? { build: 10, run: 1 };
    const key = JSON.stringify([order.selection, order.stopAfter]);
    const observation = this.observe(order);
    const seconds = { ...(!this.builds.has(key) && { build }), ...(observation.stage === "run" && { run }) };
    await this.#pass((seconds.build ?? 0) + (seconds.run ?? 0), signal).catch((reason) => {
      if (seconds.build) this.abortedBuilds++;
      throw reason;
    });
    this.builds.add(key);
    this.orders.push(order);
    return { observation: { ...observation, seconds }, footprint: this.footprint(order) };
  }

  observe(order: Order): Observation {
    const { history = "", letters, observe, rate = 1 } = this.script;
    const given = observe?.(order, this.#random);
    if (given) return given;
    const letter = history[Number(this.candidateOf(order.selection))] ?? "?";
    const observation = letters?.[letter] ?? LETTERS[letter];
    if (letter === "F" && this.#random() >= rate) return observed();
    const stops = order.stopAfter && observation.stage !== "install" && observation.step !== order.stopAfter;
    return stops ? observed({ stage: "build", stoppedEarly: true }) : observation;
  }

  footprint(_: Order): Footprint | undefined {
    return undefined;
  }

  candidateOf(selection: Selection): string | undefined {
    const { kind, name } = this.axis;
    if (kind === "lockfiles") return undefined;
    return kind === "package" ? selection.packages?.[name] : selection[kind];
  }

  async built(axis: Axis): Promise<number[]> {
    const cached = new Set([...this.builds].map((key) => this.candidateOf(JSON.parse(key)[0])));
    return axis.candidates.flatMap(({ id }, at) => (cached.has(id) ? [at] : []));
  }

  async alike(axis: Axis, _pins: Selection, _footprint: Footprint): Promise<number[]> {
    return axis.candidates.map((_, at) => at);
  }

  async releasesBetween(..._: Parameters<Lab["releasesBetween"]>): Promise<string[]> {
    return [];
  }

  async commitsBetween(..._: Parameters<Lab["commitsBetween"]>): ReturnType<Lab["commitsBetween"]> {
    return { reason: "The package names no repository." };
  }

  async buildCosts(..._: Parameters<Lab["buildCosts"]>): Promise<number[]> {
    return [];
  }

  async canCheckOut(_: Selection): Promise<boolean> {
    return true;
  }

  async describe(repo: string, hash: string): Promise<CommitInfo> {
    const parents = (this.axis.candidates[Number(hash)]?.parents ?? [Number(hash) - 1]).map(String);
    return { hash, parents, subject: `Change ${hash}`, author: "Author", date: "2025-01-01T00:00:00Z", repo };
  }

  async hunks(_repo: string, _from: string, _to: string): Promise<Hunk[]> {
    return [];
  }

  #pass(seconds: number, signal: AbortSignal): Promise<void> {
    return new Promise((finish, reject) => {
      const trial = { endsAt: this.now + seconds, finish };
      this.#running.add(trial);
      signal.addEventListener("abort", () => {
        if (this.#running.delete(trial)) this.aborted++;
        reject(signal.reason);
      });
      this.#tick();
    });
  }

  /** Moves the clock on to the next trial's end, once the engine has done all that it can at this moment. */
  #tick(): void {
    if (this.#ticking || this.#running.size === 0) return;
    this.#ticking = true;
    setImmediate(() => {
      this.#ticking = false;
      if (this.#running.size > 0) this.now = Math.min(...[...this.#running].map(({ endsAt }) => endsAt));
      for (const trial of this.#running) {
        if (trial.endsAt > this.now) continue;
        this.#running.delete(trial);
        trial.finish();
      }
      this.#tick();
    });
  }
}

/** A valid request. The scripted lab ignores its range, so only the other options matter. */
export function requestFor(options: object = {}) {
  return parseRequest({ files: { "repro.cu": "int main() {}" }, toolkit: "12.0", ...options });
}

/** Uniform on [0, 1), by mulberry32. */
export function seededRandom(seed: number): () => number {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}
