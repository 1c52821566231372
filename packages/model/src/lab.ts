import type { Axis, Selection } from "./axis.ts";
import type { KernelCode } from "./machine-code.ts";
import type { Observation } from "./observation.ts";
import type { Reading } from "./reading.ts";
import type { Order } from "./trial.ts";
import type { CommitInfo, Hunk } from "./verdict.ts";

/** A request's ranges, resolved against what really exists. */
export interface Plan {
  /** One for a bisection, none for a run, any number for a sweep. */
  axes: Axis[];
  pins: Selection;
  notes: string[];
  /** A bisection's axis without `--path`, in case the change lies in a commit that it leaves out. */
  unfiltered?: Axis;
}

/** All of a repository that one build depends on. */
export interface Footprint {
  /** The files that it read. */
  files: string[];
  /** The base names that it looked for anywhere: a new file of such a name could be read instead. */
  names: string[];
}

export interface TrialResult {
  observation: Observation;
  /** Absent where any file could matter: a script, a `--setup` step, a build that could not preprocess. */
  footprint?: Footprint;
  /** The answer to `Order.disassemble`. */
  machineCode?: KernelCode[];
}

/**
 * Makes one job's trials happen. Everything that goes in or out is JSON, so the work may be done on
 * another machine. A method throws an `InputError` for what the user must put right.
 */
export interface Lab {
  /** How many trials are worth having under way at once. */
  readonly parallel: number;

  /** With a `reading`, its ranges and flags take the place of the request's. */
  plan(reading?: Reading): Promise<Plan>;

  /** Installs, builds and runs. A build may come from a cache; a run never does. Rejects once aborted. */
  trial(order: Order, signal: AbortSignal): Promise<TrialResult>;

  /** The positions of the candidates whose build is cached. */
  built(axis: Axis, pins: Selection): Promise<number[]>;

  /**
   * For each commit, the position of a parent from which it differs only outside the footprint, or else
   * its own position.
   */
  alike(axis: Axis, pins: Selection, footprint: Footprint): Promise<number[]>;

  /** The releases that lie between two of a package's, in order from the first to the second. */
  releasesBetween(packageId: string, from: string, to: string): Promise<string[]>;

  /** For each commit, the share of a project's whole build that a move there would cost, once those `tested` are built. */
  buildCosts(axis: Axis, pins: Selection, tested: number[], footprint: Footprint): Promise<number[]>;

  /** The commits between two releases of a package, or why they cannot be had. */
  commitsBetween(
    packageId: string,
    sides: { from: Selection; to: Selection },
  ): Promise<{ axis: Axis; pins: Selection } | { reason: string }>;

  /** Whether the hunks that a selection applies or reverts fit its commit. It costs no trial. */
  canCheckOut(selection: Selection): Promise<boolean>;

  describe(repo: string, commit: string): Promise<CommitInfo>;

  /** Every hunk of the diff between two commits. */
  hunks(repo: string, from: string, to: string): Promise<Hunk[]>;
}
