import { type Axis, type Failure, shortName, type Trial } from "@cubisect/model";
import { LOOKS } from "@cubisect/search";
import { named } from "@cubisect/wording";
import { failureOf } from "../failure/criterion.ts";
import { symptomsOf } from "../failure/symptom.ts";
import type { Sampler } from "../metric/sampler.ts";

/** The sampler's numbers for the old side and the new. */
export const SIDES = [0, 1];

export interface Side {
  /** "commit 2807156a", and "2807156a". */
  name: string;
  shortName: string;
  /** Its runs that crashed, or went over a limit. */
  failed: Trial[];
}

/** What the runs of a comparison have been. */
export interface Sides {
  old: Side;
  new: Side;
  /** The two runs of each round, the old side's first. */
  rounds: [Trial, Trial][];
  /** Set where one side failed in every round, and the other in none. */
  failure?: { kind: "regression" | "fix"; failure: Failure };
}

export function sidesOf(sampler: Sampler, axis: Axis): Sides {
  const rounds = sampler.inTurns(0, 1);
  const sideAt = (side: 0 | 1): Side => {
    const { candidate } = sampler.subjectAt(side);
    const failed = rounds.map((round) => round[side]).filter(({ outcome }) => outcome !== "pass");
    return { name: named(axis, candidate), shortName: shortName(candidate), failed };
  };
  const sides = { old: sideAt(0), new: sideAt(1), rounds };
  const [example, ...others] = [...sides.old.failed, ...sides.new.failed];
  const isOneSided = sides.old.failed.length === 0 || sides.new.failed.length === 0;
  const isSteady = others.length + 1 === rounds.length && rounds.length >= Math.min(...LOOKS);
  const failure =
    example && isOneSided && isSteady && failureOf({ symptom: symptomsOf(example.observation)[0] });
  return failure
    ? { ...sides, failure: { kind: sides.new.failed.length > 0 ? "regression" : "fix", failure } }
    : sides;
}
