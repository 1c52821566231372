import { succeeded } from "@cubisect/model";
import type { Executed } from "@cubisect/runner";
import { sum } from "d3-array";
import { type Build, buildOf } from "../languages/language.ts";
import { SKIP_CODE, setupFailure } from "../steps/failure.ts";
import type { Step } from "../steps/step.ts";
import { BuildFailed, type BuildResult, type BuildSite, type Built, NoSuchTest } from "./builder.ts";
import type { BuildTree } from "./trees.ts";

type Command = Pick<Step, "kind" | "command" | "isSetup"> & Partial<Pick<Step, "env">>;

/** Runs a command in the tree. `beforeRetry` is awaited if it is run again because of the machine's trouble. */
type Start = (command: Command, beforeRetry: () => Promise<void>) => Promise<Executed>;

const NOTHING_RAN: Build = {
  ending: { kind: "exited", code: 0 },
  stdout: "",
  stderr: "",
  seconds: 0,
  notes: [],
};

/** The commands of one set-up and build, in one tree. */
export class TreeBuild implements BuildSite {
  readonly folder: string;
  /** Those that have succeeded. */
  readonly #done: { command: Command; executed: Executed }[] = [];
  #setUpCommands = 0;

  constructor(
    private readonly tree: BuildTree,
    readonly tracked: Map<string, string>,
    private readonly start: Start,
  ) {
    this.folder = tree.work.files;
  }

  /** Throws a `StepFailed` unless it succeeds. */
  async setUp(script: string): Promise<void> {
    await this.#run({ kind: "fetch", isSetup: true, command: ["bash", "-c", script] }).catch((error) => {
      throw error instanceof BuildFailed ? setupFailure(error.executed) : error;
    });
    this.#setUpCommands = this.#done.length;
  }

  execute(command: string[], { download, env }: Parameters<BuildSite["execute"]>[1] = {}): Promise<Executed> {
    return this.#run({ kind: download ? "fetch" : "build", isSetup: download, command, env });
  }

  async startOver(without?: string[]): Promise<void> {
    await this.tree.work.reset();
    for (const { command } of this.#done.splice(0)) if (command.command !== without) await this.#run(command);
  }

  /** How the build ended, once `building` has given its last command. */
  async outcomeOf(building: Promise<BuildResult>): Promise<Built> {
    try {
      return { ...(await building), executed: this.#summary() };
    } catch (error) {
      if (error instanceof NoSuchTest)
        return { executed: this.#summary(), obstacle: error.message, nearestTests: error.nearest };
      if (!(error instanceof BuildFailed)) throw error;
      const { ending } = error.executed;
      const skips = ending.kind === "exited" && ending.code === SKIP_CODE;
      return {
        executed: this.#summary(error.executed),
        obstacle: skips ? `The build exited with ${SKIP_CODE}, which means untestable.` : undefined,
      };
    }
  }

  async #run(command: Command): Promise<Executed> {
    // A command that was cut short may have left half a file. A reused tree only steers, so there it does no harm.
    const executed = await this.start(command, async () => {
      if (!this.tree.isReused) await this.startOver();
    });
    if (!succeeded(executed.ending)) throw new BuildFailed(executed);
    this.#done.push({ command, executed });
    return executed;
  }

  /** The last command, with the time of all that came after the set-up. */
  #summary(failed?: Executed): Build {
    const all = [
      ...this.#done.slice(this.#setUpCommands).map(({ executed }) => executed),
      failed ?? [],
    ].flat();
    const last = all.at(-1);
    return last ? { ...buildOf(last), seconds: sum(all, ({ seconds }) => seconds) } : NOTHING_RAN;
  }
}
