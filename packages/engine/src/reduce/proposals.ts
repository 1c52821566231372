/**
 * Chooses which edits to try together, by probabilistic delta debugging (Wang and others, 2021). Each edit has a
 * risk. A set grows until it is about as likely to fail as to hold, and a set that failed raises its members' risks.
 */
import { group, sum } from "d3-array";
import type { Edit } from "./draft.ts";

/** A little under a half, because a variant that holds costs more trials than one that does not. */
const LEAST_CHANCE = 0.4;
const LONG_ODDS = [0.15, 0.03, 0];
/** An edit with less of a chance than this keeps no other waiting. */
const CHANCE_TO_WAIT_FOR = 0.15;
/** The risk of an edit that has held in another variant. */
const PROVEN = 1e-9;
/** The risk of an edit that failed before other passes changed the draft. */
const RETRIED = 0.8;
const HIGHEST_RISK = 0.999;

/** What has been learned of one pass's edits, by their ids. */
export class Proposals {
  #rejected: string[][] = [];
  /** The risks that take the place of first guesses. */
  readonly #known = new Map<string, number>();

  reject(edits: Edit[]): void {
    const ids = edits.map(({ id }) => id);
    this.#rejected.push(ids);
    for (const id of ids) if (this.#known.get(id) === PROVEN) this.#known.delete(id);
  }

  /** These held, but another set that saved more was taken. */
  putOff(edits: Edit[]): void {
    for (const { id } of edits) this.#known.set(id, PROVEN);
  }

  /** These are made, so none of them is why an earlier set failed. */
  accept(edits: Edit[]): void {
    const made = new Set(edits.map(({ id }) => id));
    this.#rejected = this.#rejected.map((ids) => ids.filter((id) => !made.has(id)));
  }

  /** Lets the edits that failed be tried again, one by one. */
  retry(): void {
    for (const id of this.#rejected.splice(0).flat()) this.#known.set(id, RETRIED);
  }

  /** Up to `count` sets with no edit in common. There are none once every edit is known to fail. */
  next(edits: Edit[], count: number): Edit[][] {
    const byId = new Map(edits.map((edit) => [edit.id, edit]));
    this.#rejected = this.#rejected.filter((ids) => ids.length > 0 && ids.every((id) => byId.has(id)));
    const failures = this.#rejected.map((ids) => ids.flatMap((id) => byId.get(id) ?? []));
    const risks = new Map(edits.map((edit) => [edit, this.#known.get(edit.id) ?? edit.risk]));
    const riskOf = (edit: Edit) => risks.get(edit) ?? 0;
    const failuresOf = new Map(edits.map((edit): [Edit, Edit[][]] => [edit, []]));
    // The smallest come first, since they explain the larger sets that hold them.
    for (const failure of failures.toSorted((a, b) => a.length - b.length)) {
      const chance = -Math.expm1(sum(failure, (edit) => Math.log1p(-riskOf(edit))));
      for (const edit of failure) {
        risks.set(edit, Math.min(HIGHEST_RISK, riskOf(edit) / chance));
        failuresOf.get(edit)?.push(failure);
      }
    }

    const mayHold = (edit: Edit) =>
      new GrowingSet(riskOf, failuresOf, new Set()).tryToAdd(edit, CHANCE_TO_WAIT_FOR);
    const waiting = waitingAmong(edits, mayHold);
    const order = edits.filter((edit) => !waiting.has(edit)).sort((a, b) => riskOf(a) - riskOf(b));
    const taken = new Set<Edit>();
    const sets: Edit[][] = [];
    while (sets.length < count) {
      const set = new GrowingSet(riskOf, failuresOf, taken);
      for (const edit of order) set.tryToAdd(edit, LEAST_CHANCE);
      // The likeliest goes first. If it fails, so would every edit that brings it.
      if (set.edits.length === 0) LONG_ODDS.some((least) => order.some((edit) => set.tryToAdd(edit, least)));
      if (set.edits.length === 0) order.some((edit) => edit.isWhole && set.tryWhole(edit));
      if (set.edits.length === 0) break;
      sets.push(set.edits);
    }
    return sets;
  }
}

/** To edit something that may soon go whole, or be left unused, would break it and teach nothing. */
function waitingAmong(edits: Edit[], mayHold: (edit: Edit) => boolean): Set<Edit> {
  const followers = group(
    edits.flatMap((edit) => edit.after?.map((first) => ({ first, edit })) ?? []),
    ({ first }) => first,
  );
  const waiting = new Set<Edit>();
  const holdBack = (first: Edit) => {
    for (const { edit } of followers.get(first) ?? []) waiting.add(edit);
  };
  for (const first of followers.keys()) if (mayHold(first)) holdBack(first);
  for (const first of waiting) holdBack(first);
  return waiting;
}

class GrowingSet {
  readonly #edits = new Set<Edit>();
  readonly #rivalries = new Set<string | undefined>();
  /** How many of each failed set's members are in this one. */
  readonly #shared = new Map<Edit[], number>();
  #chance = 1;

  constructor(
    private readonly riskOf: (edit: Edit) => number,
    private readonly failuresOf: Map<Edit, Edit[][]>,
    /** The members of all sets of this round. */
    private readonly taken: Set<Edit>,
  ) {}

  get edits(): Edit[] {
    return [...this.#edits];
  }

  /** Adds an edit with all that it brings, unless that is too risky, or would repeat a set that has failed. */
  tryToAdd(edit: Edit, leastChance: number): boolean {
    if (this.#edits.has(edit) || (edit.rivalry && this.#rivalries.has(edit.rivalry))) return false;
    const added = new Set([edit]);
    const shared = new Map<Edit[], number>();
    let chance = this.#chance;
    for (const one of added) {
      chance *= 1 - this.riskOf(one);
      if (chance < leastChance || this.taken.has(one)) return false;
      for (const failure of this.failuresOf.get(one) ?? []) {
        const count = (shared.get(failure) ?? this.#shared.get(failure) ?? 0) + 1;
        if (count === failure.length) return false;
        shared.set(failure, count);
      }
      for (const other of one.brings) if (!this.#edits.has(other)) added.add(other);
    }

    this.#chance = chance;
    this.#rivalries.add(edit.rivalry);
    for (const [failure, count] of shared) this.#shared.set(failure, count);
    this.#add(added);
    return true;
  }

  /** Adds an edit with all that it brings, unless exactly that has failed. */
  tryWhole(edit: Edit): boolean {
    const added = new Set([edit]);
    for (const one of added) for (const other of one.brings) added.add(other);
    const hasFailed = this.failuresOf.get(edit)?.some((failure) => failure.every((one) => added.has(one)));
    if (hasFailed || [...added].some((one) => this.taken.has(one))) return false;
    this.#add(added);
    return true;
  }

  #add(added: Set<Edit>): void {
    for (const one of added) {
      this.#edits.add(one);
      this.taken.add(one);
    }
  }
}
