import type { Trial } from "@cubisect/model";
import { groups } from "d3-array";
import pMap from "p-map";
import type { FailureState } from "../../bisect/question.ts";
import type { Investigation } from "../../investigation.ts";
import { experimentFor, type Subject } from "../../order.ts";
import { criterionFor, type Target } from "../criterion.ts";
import { isFailing } from "../entry.ts";
import { type Entry, targetFailure } from "../target.ts";
import { maskedOutput } from "./rules.ts";
import { mayHoldBuildTime, type Need, needOf } from "./trust.ts";

const trialsAt = (entries: Entry[], position: number): Trial[] =>
  entries.filter((entry) => entry.position === position).map(({ trial }) => trial);

/** What the two sides of each difference still need, by position. */
function needsOf({ request }: Investigation, entries: Entry[], pairs: [number, number][]): Map<number, Need> {
  const needs = new Map<number, Need>();
  for (const [own, other] of pairs.flatMap(([a, b]) => [[a, b] as const, [b, a] as const])) {
    const need = needOf(request, trialsAt(entries, own), trialsAt(entries, other));
    if (need && needs.get(own) !== "fresh-build") needs.set(own, need);
  }
  return needs;
}

/** Adds the builds and runs that a bisection needs before it trusts a change of output. */
export function withOutputChecks(state: FailureState): FailureState {
  const { range, entries, target, advice } = state;
  if (!target.noise || state.doubt) return state;
  const sideOf = (group: number, id: string) =>
    entries.find(({ trial }) => trial.candidate === id)?.position ?? range.representativeOf(group);
  const pairs = advice.boundaries.map((boundary): [number, number] => {
    const { from, to } = range.locate(boundary);
    return [sideOf(boundary.from, from), sideOf(boundary.to, to)];
  });
  const needs = needsOf(range.investigation, entries, pairs);
  const first = entries.find(({ trial }) => trial.observation === target.reference);
  if (first && mayHoldBuildTime(target, trialsAt(entries, first.position)))
    needs.set(first.position, "fresh-build");
  if (needs.size === 0) return state;
  const wanted = [
    ...[...needs.keys()].filter((position) => !state.wanted.includes(position)),
    ...state.wanted,
  ];
  return { ...state, wanted, isSettled: false, isFresh: (position) => needs.get(position) === "fresh-build" };
}

/**
 * Builds and runs a sweep's cells until each distinct output can be trusted, adding to `entries` and judging them
 * anew. Gives the target as it then stands, or nothing if the budget ran out.
 */
export async function settleOutput(
  investigation: Investigation,
  cells: Subject[],
  entries: Entry[],
): Promise<Target | undefined> {
  const { request, lab } = investigation;
  for (;;) {
    const target = targetFailure(request, entries, 0);
    const criterion = criterionFor(request, target);
    for (const entry of entries) entry.trial = investigation.rejudge(entry.trial, criterion);
    const first = entries.find(({ trial }) => trial.observation === target.reference);
    const changed = entries.filter(isFailing);
    if (!first || changed.some(({ position }) => position === first.position)) return target;

    const examples = groups(changed, ({ trial }) => maskedOutput(trial.observation, target.noise));
    const pairs = examples.flatMap(([, [one]]): [number, number][] =>
      one ? [[first.position, one.position]] : [],
    );
    const needs = needsOf(investigation, entries, pairs);
    if (needs.size === 0) return target;
    const test = async ([position, cell]: [number, Subject]) => {
      const experiment = experimentFor(request, cell);
      if (needs.get(position) === "fresh-build") experiment.order.fresh = true;
      const tested = await investigation.test(experiment, criterion);
      if (tested) entries.push({ position, trial: tested.trial });
      return tested;
    };
    const wanted = [...cells.entries()].filter(([position]) => needs.has(position));
    if ((await pMap(wanted, test, { concurrency: lab.parallel })).includes(undefined)) return undefined;
  }
}
