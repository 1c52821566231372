import type { Plan } from "@cubisect/model";
import type { Lookups } from "../cache/lookups.ts";
import type { MirrorOf } from "../git/mirror.ts";
import type { Layer } from "../layer.ts";
import type { Pin } from "../lockfiles/lockfile.ts";
import type { TrialSpec } from "../spec.ts";
import type { Executor } from "../steps/step.ts";

/** A place that packages come from. It describes steps, and knows nothing of searching or caching. */
export interface Source {
  /** In any order. None means that there is no such package. `registry` is the user's `--registry`. */
  releases(name: string, lookups: Lookups, registry: string | undefined): Promise<Release[]>;

  /** The ecosystem's own order of versions. */
  compare(a: string, b: string): number;

  /** The program that its packages need. */
  interpreter?: Interpreter;

  /** What a trial that uses this source needs from conda-forge first. `interpreter` is the machine's. */
  needs?(wanted: Wanted, interpreter: Partial<Layer>): Promise<Pick<Layer, "needs" | "notes">>;

  /** Set where it installs `Wanted.locked`. Any other source is given a lockfile's packages as forced ones. */
  lock?: {
    /** The packages that an install's output says cannot be had. */
    lackingIn(output: string): string[];
  };

  /** Whether it keeps to a selection's `preferred` versions. */
  holdsDependencies?: boolean;

  /** Installs the packages together, on top of the layers below. Gives nothing where the trial needs none. */
  install(
    wanted: Wanted,
    below: Layer,
    executor: Executor,
    lookups: Lookups,
  ): Promise<Partial<Layer> | undefined>;
}

export interface RegisteredSource {
  source: Source;
  /** After the toolkit, its packages serve the checkout's `--setup`. After the checkout, they can come from it. */
  after: "toolkit" | "checkout";
}

export interface Release {
  version: string;
  /** Yanked, or a pre-release: tested only where the user names it. */
  withheld?: boolean;
  /** A development release. A range with one at either end holds them all. */
  nightly?: boolean;
  /** The kind of build that its local version names, such as `cu124`. A range keeps to one. */
  variant?: string;
}

/** What one trial asks of one source. */
export interface Wanted {
  /** Name → version. */
  packages: Record<string, string>;
  /** Those of them that are taken whatever the others ask for. */
  forced: string[];
  /** The rest of a saved environment. Absent where the job has none. */
  locked?: Pin[];
  /** The package whose place the checkout takes. */
  checkedOut?: string;
  /** Whether the reproducer's language takes its packages from this source. */
  isLanguageOwn: boolean;
  spec: TrialSpec;
}

export function isInUse({ packages, locked = [], checkedOut, isLanguageOwn }: Wanted): boolean {
  return isLanguageOwn || checkedOut !== undefined || Object.keys(packages).length + locked.length > 0;
}

/** It is taken from the PATH, or else from conda-forge. */
export interface Interpreter {
  /** Its package on conda-forge. */
  name: string;
  title: string;
  /** Prints its version, the folder of its programs, and any other folder that it needs, each on a line. */
  probe: [program: string, ...words: string[]];
  /** Where conda-forge lacks the version that the user pins, the nearest newer one is taken. */
  nearestWillDo?: boolean;
  /** Absent: any version will do. */
  requirementsOf?: RequirementsOf;
  /** How to put a version that conda-forge lacks on the PATH. */
  howToGet?(minor: string): string;
}

/** The versions of an interpreter that one candidate supports. */
export interface Requirement {
  /** "CUDA 5.7.0". */
  of: string;
  accepts(version: string): boolean;
}

export type RequirementsOf = (
  plan: Plan,
  registry: string | undefined,
  lookups: Lookups,
  mirrorOf: MirrorOf,
) => Promise<Requirement[]>;
