import type { Component, Selection } from "./axis.ts";
import type { MachineCodeDiff } from "./machine-code.ts";
import type { Change, CommitInfo, Hunk, Verdict } from "./verdict.ts";

export type MovedKernel = NonNullable<Change["kernels"]>[number];
export type MovedDependency = NonNullable<Change["dependencies"]>[number];

/** One thing that is known about a change. The search gives the first six kinds, and the drill-down the rest. */
export type ChangeFinding =
  /** Why the search could not tell the change's suspects apart. */
  | { kind: "several-suspects"; reason: string }
  /** How often the failing side failed, and in `background` the other side if it fails too, but less often. */
  | { kind: "rate"; failures: number; runs: number; background?: { failures: number; runs: number } }
  /** A metric's level on each side. `ratio` is new / old, or null where old is 0. */
  | {
      kind: "step";
      levels: { from: number; to: number };
      unit?: string;
      ratio: number | null;
      interval?: [number, number];
    }
  /** One side went over the time limit, so the metric has no level there. */
  | { kind: "time-limit" }
  /** The metric moves gradually over the suspects, and no one of them is the cause. */
  | { kind: "drift" }
  | { kind: "kernels"; kernels: MovedKernel[] }
  /** Other packages that differ between the two sides. */
  | { kind: "dependencies"; dependencies: MovedDependency[] }
  /** The fewest parts of the new toolkit that give the old one the new behaviour. */
  | { kind: "components"; components: Component[] }
  | { kind: "commit"; hash: string; info?: CommitInfo }
  /** The change is in one of these commits. */
  | { kind: "commit-suspects"; hashes: string[] }
  /** Of the commit's `total` hunks, these are enough. They are not `minimal` if the budget ended first. */
  | { kind: "hunks"; hunks: Hunk[]; total: number; minimal: boolean }
  /** Whether reverting them on the new end brings the old behaviour back. `at` is the commit that stood in for it. */
  | { kind: "revert"; cures: boolean; at?: string }
  | { kind: "machine-code"; kernels: MachineCodeDiff[] };

export type FindingOf<Kind extends ChangeFinding["kind"]> = Extract<ChangeFinding, { kind: Kind }>;

/** A place on an axis where the behaviour changes, and what is known about it. */
export interface DetectedChange {
  kind: "regression" | "fix";
  /** The last candidate with the old behaviour, and the first with the new. */
  from: string;
  to: string;
  /** All that could be the first, old to new. */
  suspects: string[];
  confidence: number;
  /** The two environments, for running them again. */
  sides: { from: Selection; to: Selection };
  /** In the order in which they were found. A later finding replaces an earlier one of its kind. */
  findings: ChangeFinding[];
}

/** A change that was read back from JSON, where the sides are optional. */
export type StoredChange = Omit<DetectedChange, "sides"> & Partial<Pick<DetectedChange, "sides">>;

/** A verdict as the engine holds it, before `verdictJson` gives it its public form. */
export type Conclusion = Omit<Verdict, "changes"> & { changes: DetectedChange[] };

export function findingOf<Kind extends ChangeFinding["kind"]>(
  { findings }: { findings: ChangeFinding[] },
  kind: Kind,
): FindingOf<Kind> | undefined {
  return findings.findLast((finding): finding is FindingOf<Kind> => finding.kind === kind);
}
