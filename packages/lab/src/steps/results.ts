import { randomUUID } from "node:crypto";
import { succeeded } from "@cubisect/model";
import type { Executed } from "@cubisect/runner";
import type { Cache } from "../cache/cache.ts";
import type { Lookups } from "../cache/lookups.ts";
import { digestOf } from "../digest.ts";
import type { Scope } from "../scope.ts";
import { NotHeld } from "./failure.ts";
import type { Host } from "./host.ts";
import { entryName } from "./key.ts";
import { type Recipe, type Step, stageOf } from "./step.ts";

/** How long a fetch that names no exact content is reused. */
const FETCH_LIFETIME_MS = 7 * 24 * 3600_000;

/** How long a step's result may be reused. */
type Validity =
  | { kind: "always" }
  | { kind: "until"; time: number }
  | { kind: "while-host-files"; stamp: string }
  | { kind: "within-job"; job: string }
  | { kind: "never" };

interface Stored<T> {
  value: T;
  validity: Validity;
  hasFailed?: boolean;
}

export interface Result<T> {
  /** Names this very output, so that what was built on an earlier one is not reused. */
  id: string;
  value: T;
  /** Absent offline, where a home holds the builds that were made with a fetch, but not the fetch's files. */
  folder?: string;
  hasFailed?: boolean;
}

export type StepResults = Pick<Results, "find" | "obtain">;

/** One job's view of the cached results of steps. */
export class Results {
  readonly #job = randomUUID();
  readonly #startedAt = Date.now();

  constructor(
    private readonly cache: Cache,
    private readonly host: Host,
    private readonly lookups: Lookups,
  ) {}

  find<T>(recipe: Recipe<T>, scope: Scope): Result<T> | undefined {
    const { step } = recipe;
    if (this.host.isAnotherMachine) {
      const name = entryName(step, step.host && this.host.savedStamp(step.host));
      const inherited = this.cache.find<Stored<T>>(name, scope);
      if (inherited) return resultOf(name, inherited);
    }
    const name = this.#nameOf(step);
    const own = this.cache.find<Stored<T>>(name, scope, (stored) => this.#isValid(recipe, stored));
    return own && resultOf(name, own);
  }

  /** Gives the cached result, or else has `execute` carry the step out into an empty folder. */
  async obtain<T>(
    recipe: Recipe<T>,
    scope: Scope,
    execute: (folder: string) => Promise<Executed>,
  ): Promise<Result<T>> {
    const found = this.find(recipe, scope);
    if (found) return found;

    const { step } = recipe;
    const name = this.#nameOf(step);
    const isInstall = stageOf(step) === "install";
    if (isInstall && this.lookups.offline) {
      const value = this.lookups.recall<Stored<T>>(name);
      if (!value) throw new NotHeld(recipe.title);
      return resultOf(name, { value });
    }
    const make = async (folder: string) => {
      const executed = await execute(folder);
      const value = await recipe.read(executed, folder);
      const hasFailed = !succeeded(executed.ending) || undefined;
      return { value, validity: this.#validityOf(recipe, executed, value), hasFailed };
    };
    const keep = ({ validity }: Stored<T>) => validity.kind !== "never";
    const isValid = (stored: Stored<T>) => this.#isValid(recipe, stored);
    const entry = await this.cache.obtain({ name, make, keep, isValid }, scope);
    // With this record, a home that lacks the install's files can still find the builds that were made with it.
    if (isInstall) this.lookups.save(name, entry.value);
    return resultOf(name, entry);
  }

  #nameOf(step: Step): string {
    return entryName(step, step.host && this.host.stamp(step.host));
  }

  #validityOf<T>({ step, hostFiles }: Recipe<T>, executed: Executed, value: T): Validity {
    // A step that hit a limit or was killed may go through with other settings.
    if (step.timed || step.fresh || executed.ending.kind !== "exited") return { kind: "never" };
    // It went on without something that it may be allowed to download another time.
    if (executed.refusedHosts) return { kind: "within-job", job: this.#job };
    // A copy of a checkout has its placeholders, and the user may fetch the real files before the next job.
    const isCheckout = step.output && step.inputs[step.output]?.kind === "commit";
    if (isCheckout && executed.notes.length > 0) return { kind: "within-job", job: this.#job };
    if (step.kind === "fetch" && !step.exact) return { kind: "until", time: Date.now() + FETCH_LIFETIME_MS };
    const listed = hostFiles?.(value);
    if (listed) return { kind: "while-host-files", stamp: this.host.stampFiles(listed) };
    // A failure may come from a file that the host lacks, which nobody can list.
    return hostFiles || !succeeded(executed.ending)
      ? { kind: "within-job", job: this.#job }
      : { kind: "always" };
  }

  #isValid<T>({ hostFiles }: Recipe<T>, { value, validity }: Stored<T>): boolean {
    switch (validity.kind) {
      case "until":
        return this.lookups.offline || this.#startedAt < validity.time;
      case "while-host-files":
        return validity.stamp === this.host.stampFiles(hostFiles?.(value) ?? []);
      case "within-job":
        return validity.job === this.#job;
      default:
        return true;
    }
  }
}

function resultOf<T>(
  name: string,
  { value: stored, folder }: { value: Stored<T>; folder?: string },
): Result<T> {
  return { id: digestOf([name, stored.validity]), value: stored.value, folder, hasFailed: stored.hasFailed };
}
