import { statfs } from "node:fs/promises";
import { DiskFullError, type JobRequest, type Stage, succeeded } from "@cubisect/model";
import type { Executed, Execution, Mount, Runner } from "@cubisect/runner";
import type { Cache } from "../cache/cache.ts";
import type { Scope } from "../scope.ts";
import type { Settings } from "../settings.ts";
import type { Slots } from "../slots.ts";
import { installFailure, setupFailure } from "./failure.ts";
import type { GpuRun, GpuTurn } from "./gpus.ts";
import { answerName } from "./key.ts";
import type { Mounts } from "./mounts.ts";
import type { Results } from "./results.ts";
import type { Executor, Input, Output, Recipe, Step } from "./step.ts";

/** What all jobs of one process share. */
export interface Machine {
  settings: Settings;
  runner: Runner;
  cache: Cache;
  cores: Slots;
}

export type Limits = Pick<JobRequest, "timeout" | "buildTimeout" | "offline">;

/** Below this, a step that fails is taken to have run out of space. */
const MIN_FREE_BYTES = 16 * 2 ** 20;

/** Carries out one trial's steps: finds each in the cache, or mounts its inputs and runs it in the sandbox. */
export class TrialExecutor implements Executor {
  /** What the trial has spent on each stage. What came from the cache is absent. */
  readonly seconds: Partial<Record<Stage, number>> = {};

  constructor(
    private readonly machine: Machine,
    private readonly limits: Limits,
    private readonly results: Results,
    private readonly mounts: Mounts,
    private readonly scope: Scope,
  ) {}

  async make<T>(recipe: Recipe<T>): Promise<Output<T>> {
    const { step, title } = recipe;
    const { id, value, folder } = await this.results.obtain(recipe, this.scope, async (output) => {
      const executed = await this.#start(step, await this.mounts.for(step, output));
      if (step.kind !== "fetch" || succeeded(executed.ending)) return executed;
      throw step.isSetup ? setupFailure(executed) : installFailure(title, executed);
    });
    this.mounts.addOutput(id, { folder, title });
    return { value, input: { kind: "output", id } };
  }

  isCached<T>(recipe: Recipe<T>): boolean {
    return this.results.has(recipe, this.scope);
  }

  async execute(step: Step): Promise<Executed> {
    return this.#start(step, await this.mounts.for(step, this.machine.cache.scratch(this.scope)));
  }

  async inspect<T>(input: Input, question: string, read: (folder: string) => T | Promise<T>): Promise<T> {
    const make = async () => read(await this.mounts.folderOf(input));
    return (await this.machine.cache.obtain({ name: answerName(input, question), make }, this.scope)).value;
  }

  /** Runs the reproducer. Its inputs are made ready first, so that no GPU waits for them. */
  async run(step: Step, onGpu: GpuTurn): Promise<GpuRun & { folder: string }> {
    const folder = this.machine.cache.scratch(this.scope);
    const mounts = await this.mounts.for(step, folder);
    const probe = !step.withoutProbe;
    return { ...(await onGpu((gpu) => this.#start(step, mounts, { gpu, probe }))), folder };
  }

  async #start(step: Step, mounts: Mount[], cuda?: Execution["cuda"]): Promise<Executed> {
    const { runner, settings, cores } = this.machine;
    const { timeout, buildTimeout, offline } = this.limits;
    const { signal } = this.scope;
    const execution: Execution = {
      argv: step.command,
      cwd: step.cwd ?? "/tmp",
      env: { ...step.env, PATH: [step.env.PATH, runner.systemPath].filter(Boolean).join(":") },
      mounts,
      cuda,
      limits: { ...settings.caps, seconds: step.kind === "run" ? timeout : buildTimeout },
      network: step.kind === "fetch" && !offline,
    };
    const start = () => runner.execute(execution, signal);
    const needsCores = step.timed || !cuda?.gpu;
    const executed = await (needsCores ? cores.during(signal, start, step.timed ? cores.size : 1) : start());

    const stage = step.isSetup ? "setup" : step.kind === "fetch" ? "install" : step.kind;
    this.seconds[stage] = (this.seconds[stage] ?? 0) + executed.seconds;
    if (!succeeded(executed.ending)) await refuseFullDisk(settings.home);
    return { ...executed, notes: [...this.mounts.notes, ...executed.notes] };
  }
}

/** A failure on a full disk is this machine's, and must be neither cached nor held against the candidate. */
async function refuseFullDisk(home: string): Promise<void> {
  const { bavail, bsize } = await statfs(home);
  if (bavail * bsize < MIN_FREE_BYTES) throw new DiskFullError(`The disk that holds ${home} is full.`);
}
