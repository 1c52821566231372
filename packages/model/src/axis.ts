import * as z from "zod";
import { required } from "./errors.ts";

export const Component = z.enum(["headers", "cicc", "ptxas", "runtime"]);
export type Component = z.infer<typeof Component>;

/** One candidate of every axis: all that a lab needs to make an environment for a job. */
export const Selection = z.object({
  /** A tag of the job's container image. */
  image: z.string().optional(),
  /** A version, or an installed toolkit's folder. */
  toolkit: z.string().optional(),
  /** `conda:cccl` → `2.7.0`. */
  packages: z.record(z.string(), z.string()).optional(),
  /** Dependencies held at these versions, whatever the packages ask for. */
  overrides: z.record(z.string(), z.string()).optional(),
  /** A whole environment from lockfiles: each package's version, or an empty one for any. `packages` come first. */
  locked: z.record(z.string(), z.string()).optional(),
  /** Dependencies held at these versions wherever the packages allow it. */
  preferred: z.record(z.string(), z.string()).optional(),
  repo: z.string().optional(),
  commit: z.string().optional(),
  /** The package that `commit` is a state of, and stands in for. */
  commitOf: z.string().optional(),
  flags: z.string().optional(),
  gpu: z.string().optional(),
  /** Some hunks of the diff `from..to`, by their `id`, applied to `commit` or reverted from it. */
  patch: z
    .object({ from: z.string(), to: z.string(), hunks: z.array(z.int()), revert: z.boolean() })
    .optional(),
  /** Set where a project's own build gets the toolkit whole: the packages of the libraries that it uses. */
  libraries: z.array(z.string()).optional(),
  /** The files or folders of other commits that `--take` lays over `commit`. */
  taken: z.array(z.object({ commit: z.string(), path: z.string() })).optional(),
  /** These components come from another toolkit. */
  mix: z.object({ toolkit: z.string(), components: z.array(Component) }).optional(),
});
export type Selection = z.infer<typeof Selection>;

export interface Candidate {
  /** A version, a tag, a folder, a full commit hash, a set of flags or a GPU model. */
  id: string;
  /** Positions of its parents, all earlier. Absent: the candidate before it. */
  parents?: number[];
  /**
   * The commits or releases between its parents and this one that a list, `--skip` or `--path` leaves out. They
   * are never tested, so they are suspects whenever this one is.
   */
  leftOut?: string[];
  /** For a lockfile, all that it holds. */
  locked?: Record<string, string>;
}

/** A package that differs between two lockfiles, and those that must have their new versions before it can. */
export interface Move {
  name: string;
  needs: string[];
}

export interface Axis {
  kind: "image" | "toolkit" | "package" | "lockfiles" | "commit" | "flags" | "gpu";
  /** The kind, or for a package its id: `conda:cccl`. */
  name: string;
  /** Old to new; for commits, parents before children. The last is the new end. */
  candidates: Candidate[];
  /**
   * The old end's position; absent where the range is open and a good candidate is still to be found.
   * It is not 0 only for commits: the axis then also holds the branches back to where the two ends met,
   * and the older commits that side branches left from.
   */
  oldEnd?: number;
  /** Why an open range starts where it does, if older candidates exist: "the clone is shallow". */
  cutOff?: string;
  /** For lockfiles, in the order in which they are best moved. */
  moves?: Move[];
}

export function select(pins: Selection, axis: Axis, candidate: string): Selection {
  if (axis.kind === "lockfiles")
    return { ...pins, locked: axis.candidates.find(({ id }) => id === candidate)?.locked };
  if (axis.kind === "package") return { ...pins, packages: { ...pins.packages, [axis.name]: candidate } };
  return { ...pins, [axis.kind]: candidate };
}

/** All that could be the first with a new behaviour, if these positions of the axis could. */
export function suspectsAt({ candidates }: Axis, positions: number[]): string[] {
  const suspects = positions.flatMap((position) => {
    const { id, leftOut = [] } = required(candidates[position], "A candidate");
    return [...leftOut, id];
  });
  return [...new Set(suspects)];
}

/** Whether a list leaves out some of a change's suspects, so that only its two sides can be named. */
export function spansLeftOut({ candidates }: Axis, { suspects }: { suspects: string[] }): boolean {
  const suspected = new Set(suspects);
  return candidates.some(({ id, leftOut }) => leftOut?.length && suspected.has(id));
}

/** A commit's hash cut short; any other candidate as it is. */
export function shortName(candidate: string): string {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(candidate) ? candidate.slice(0, 8) : candidate;
}
