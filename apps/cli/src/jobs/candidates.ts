import { resolve } from "node:path";
import { InputError, type Job, type Plan, type Selection, select, shortName } from "@cubisect/model";
import { sidesOfJob } from "@cubisect/report";
import { withoutTilde } from "../job/paths.ts";

export interface Candidate {
  candidate: string;
  selection: Selection;
}

export interface Lookups {
  plan(): Promise<Plan>;
  /** The commit that a tag or branch of the job's repository names. */
  resolve(ref: string): Promise<string | undefined>;
}

const MOST_LISTED = 12;

/** The candidate that the user means: a side of the verdict, one that was tested, or any other of the job's range. */
export async function candidateOf(job: Job, given: string, lookups: Lookups): Promise<Candidate> {
  const tested = job.trials
    .filter(({ level }) => level === "axis" || level === "commit")
    .map(({ candidate, order: { selection } }) => ({ candidate, selection }));
  const exact = tested.find(({ candidate }) => candidate === given);
  if (exact) return exact;
  if (given === "old" || given === "new") {
    const side = sidesOfJob(job)[given];
    if (side) return side;
    throw new InputError(`Job ${job.id} tested one environment, so it has no old side. Leave out --at.`);
  }

  const { axes, pins } = await lookups.plan();
  const [axis, another] = axes;
  const planned =
    axis && !another
      ? axis.candidates.map(({ id }) => ({ candidate: id, selection: select(pins, axis, id) }))
      : [];
  const all = [...new Map([...planned, ...tested].map((one) => [one.candidate, one])).values()];
  const named = (name: string | undefined) => all.find(({ candidate }) => candidate === name);
  const found =
    named(given) ??
    named(resolve(withoutTilde(given))) ??
    // As in a range, a short version means the newest that it covers.
    all.findLast(({ candidate }) => candidate.startsWith(`${given}.`) && !candidate.includes(" ")) ??
    named(await lookups.resolve(given)) ??
    byHash(all, given.toLowerCase());
  if (found) return found;

  const names = all.map(({ candidate }) => shortName(candidate));
  const shown =
    names.length > MOST_LISTED
      ? [...names.slice(0, MOST_LISTED / 2), "…", ...names.slice(-MOST_LISTED / 2)]
      : names;
  throw new InputError(
    `Job ${job.id} has no candidate ${given}. It has ${[...shown, "and the sides old and new"].join(", ")}.`,
  );
}

function byHash(all: Candidate[], start: string): Candidate | undefined {
  if (!/^[0-9a-f]{4,}$/.test(start)) return undefined;
  const [only, another] = all.filter(
    ({ candidate, selection }) => candidate === selection.commit && candidate.startsWith(start),
  );
  if (another) throw new InputError(`Several commits start with ${start}. Give more of the hash.`);
  return only;
}
