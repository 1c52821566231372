import { mkdir } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { type Ending, type Gpu, type JobRequest, type Stage, succeeded } from "@cubisect/model";
import type { Executed, Execution, Runner } from "@cubisect/runner";
import type { Cache } from "../cache/cache.ts";
import { removeFolder } from "../disk.ts";
import { INSIDE } from "../layer.ts";
import type { Scope } from "../scope.ts";
import type { Settings } from "../settings.ts";
import type { Slots } from "../slots.ts";
import { installFailure, StepFailed, setupFailure } from "./failure.ts";
import type { GpuRun, GpuTurn } from "./gpus.ts";
import { answerName, assemblyName } from "./key.ts";
import type { Mounted, Mounts } from "./mounts.ts";
import type { StepResults } from "./results.ts";
import {
  type Assembly,
  type Executor,
  type Input,
  type Output,
  type Recipe,
  type Step,
  stageOf,
} from "./step.ts";
import { refuseFullDisk, troubleOf } from "./trouble.ts";
import { watchFiles } from "./written-files.ts";

/** What all jobs of one process share. */
export interface Machine {
  settings: Settings;
  runner: Runner;
  cache: Cache;
  cores: Slots;
}

export type Limits = Pick<JobRequest, "timeout" | "buildTimeout" | "offline">;

const notListed = (hosts: string[]) =>
  `A download from ${hosts.join(", ")} was refused. The operator can add it to CUBISECT_HOSTS.`;

const MAX_ABSENT_NOTES = 3;
const RUN_REPEATED =
  "A run that was killed, or ran short of memory or processes, was repeated before it counted.";

/** Carries out one trial's steps: finds each in the cache, or mounts its inputs and runs it in the sandbox. */
export class TrialExecutor implements Executor {
  /** What the trial has spent on each stage. What came from the cache is absent. */
  readonly seconds: Partial<Record<Stage, number>> = {};
  /** The CPU time of all but its installs. */
  cpuSeconds = 0;

  constructor(
    private readonly machine: Machine,
    private readonly limits: Limits,
    private readonly results: StepResults,
    private readonly mounts: Mounts,
    private readonly scope: Scope,
  ) {}

  async make<T>(recipe: Recipe<T>): Promise<Output<T>> {
    const { step, title } = recipe;
    const { id, value, folder } = await this.results.obtain(recipe, this.scope, async (output) => {
      const executed = await this.#attempt(step, output, (mounted) => this.#start(step, mounted));
      if (step.kind !== "fetch" || succeeded(executed.ending)) return executed;
      throw step.isSetup ? setupFailure(executed) : installFailure(title, executed);
    });
    this.mounts.addOutput(id, { folder, title });
    return { value, input: { kind: "output", id } };
  }

  isCached<T>(recipe: Recipe<T>): boolean {
    return this.results.find(recipe, this.scope) !== undefined;
  }

  /** `beforeRetry` can undo what a try wrote outside its output. */
  async execute(step: Step, beforeRetry?: () => Promise<void>): Promise<Executed> {
    const start = (mounted: Mounted) => this.#start(step, mounted);
    return this.#attempt(step, this.machine.cache.scratch(this.scope), start, beforeRetry);
  }

  async assemble<T>(content: string[], fill: (assembly: Assembly) => Promise<T>): Promise<Output<T>> {
    const { signal } = this.scope;
    const make = async (folder: string) => {
      const [before, start] = [this.seconds.install ?? 0, performance.now()];
      const value = await fill({
        folder,
        folderOf: (input) => this.mounts.folderOf(input),
        signal,
        timeoutMs: this.limits.buildTimeout * 1000,
      });
      this.seconds.install = before + (performance.now() - start) / 1000;
      return value;
    };
    const id = assemblyName(content);
    const { value, folder } = await this.machine.cache.obtain({ name: id, make }, this.scope);
    this.mounts.addOutput(id, { folder });
    return { value, input: { kind: "output", id } };
  }

  async inspect<T>(input: Input, question: string, read: (folder: string) => T | Promise<T>): Promise<T> {
    const make = async () => read(await this.mounts.folderOf(input));
    return (await this.machine.cache.obtain({ name: answerName(input, question), make }, this.scope)).value;
  }

  /** Runs the reproducer. Its inputs are made ready first, so that no GPU waits for them. */
  async run(step: Step, onGpu: GpuTurn): Promise<GpuRun & { folder: string; written: string[] }> {
    const folder = this.machine.cache.scratch(this.scope);
    const probe = !step.withoutProbe;
    const start = async (mounted: Mounted) => {
      const own = mounted.mounts.filter(
        ({ to, writable }) => writable && [step.cwd, step.output].includes(to),
      );
      const collect = step.collects
        ? await watchFiles(
            own.map(({ from }) => from),
            step.collects,
          )
        : undefined;
      const ran = await onGpu((gpu, gpuTurn) =>
        this.#start(step, mounted, { cuda: { gpu, probe }, gpuTurn }),
      );
      return { ...ran, written: (await collect?.()) ?? [] };
    };
    const run = await this.#attempt(step, folder, start);
    if (!run.repeatNote) return { ...run, folder };
    const again = await this.run(step, onGpu);
    return { ...again, notes: [...again.notes, run.repeatNote] };
  }

  /** Starts a run once, for a person, with no limit on its time. It has no probe, so that a profiler can be used. */
  async attach(step: Step, gpu: Gpu | undefined): Promise<Ending> {
    const mounted = await this.mounts.for(step, this.machine.cache.scratch(this.scope));
    const unlimited = { ...step, timeout: Number.POSITIVE_INFINITY };
    return (await this.#start(unlimited, mounted, { cuda: { gpu, probe: false }, attached: true })).ending;
  }

  /** Where an input lies on this machine. */
  folderOf(input: Input): Promise<string> {
    return this.mounts.folderOf(input);
  }

  /** Starts a step, and again while it fails in a way that may be the machine's fault. */
  async #attempt<T extends Executed>(
    step: Step,
    output: string,
    start: (mounted: Mounted) => Promise<T>,
    beforeRetry?: () => Promise<void>,
  ): Promise<T> {
    for (let tries = 0; ; tries++) {
      const mounted = await this.mounts.for(step, output);
      const executed = await start(mounted);
      await refuseFullDisk(this.machine.settings.home, executed);
      const lacked = executed.openedTrap && mounted.absent.get(executed.openedTrap);
      if (lacked) throw new StepFailed(stageOf(step), lacked, executed);

      if (executed.refusedHosts && !succeeded(executed.ending)) {
        throw new StepFailed(stageOf(step), notListed(executed.refusedHosts), executed);
      }

      const trouble = troubleOf(step, executed);
      const delay = trouble?.delaysMs[tries];
      if (delay === undefined) {
        if (trouble?.obstacle && stageOf(step) !== "install")
          throw new StepFailed(stageOf(step), trouble.obstacle, executed);
        if (tries === 0 || step.kind !== "run") return executed;
        return { ...executed, notes: [...executed.notes, RUN_REPEATED] };
      }
      await Promise.all([removeFolder(output), sleep(delay, undefined, { signal: this.scope.signal })]);
      await mkdir(output);
      await beforeRetry?.();
    }
  }

  async #start(
    step: Step,
    { mounts, absent }: Mounted,
    { cuda, gpuTurn, attached }: Pick<Execution, "cuda" | "gpuTurn" | "attached"> = {},
  ): Promise<Executed> {
    const { runner, settings, cores } = this.machine;
    const { timeout, buildTimeout, offline } = this.limits;
    const { signal } = this.scope;
    const hostPath = INSIDE.image in step.inputs ? undefined : runner.systemPath;
    const execution: Execution = {
      argv: step.command,
      cwd: step.cwd ?? "/tmp",
      env: { ...step.env, PATH: [step.env.PATH, hostPath].filter(Boolean).join(":") },
      stdin: step.stdin,
      mounts,
      traps: [...absent.keys()],
      cuda,
      gpuTurn,
      attached,
      limits: { ...settings.caps, seconds: step.kind === "run" ? (step.timeout ?? timeout) : buildTimeout },
      network: step.kind === "fetch" && !offline,
      hosts: settings.hosts,
    };
    const start = () => runner.execute(execution, signal);
    const needsCores = step.timed || !cuda?.gpu;
    const executed = await (needsCores
      ? cores.during(signal, start, step.timed ? cores.size : step.cores)
      : start());

    const stage = stageOf(step);
    this.seconds[stage] = (this.seconds[stage] ?? 0) + executed.seconds;
    if (stage !== "install") this.cpuSeconds += executed.cpuSeconds;
    return { ...executed, notes: [...[...absent.values()].slice(0, MAX_ABSENT_NOTES), ...executed.notes] };
  }
}
