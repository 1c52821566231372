// A failure may have a second cause, so that it shows seldom up to some candidate and often from there on.
import {
  canRepeat,
  type Evidence,
  hasEvidence,
  hasFailed,
  type Runs,
  runsOf,
  type Tally,
} from "./evidence.ts";
import { fit } from "./rate.ts";

/** The runs of the candidates that fail seldom, and of those that fail often. */
export interface TwoRates {
  low: Runs;
  high: Runs;
}

/** How many times better than one rate two must explain the runs. */
export const ODDS_OF_TWO = {
  /** Before the search assumes two. It tries many splits, so this is the strictest. */
  toAssume: 1000,
  /** Before the own runs of a change's two sides confirm it. */
  toConfirm: 100,
  /** For an end that has passed too to be rerun. */
  toCompare: 3,
};
/** A search classifies many candidates, so each must be this many times surer than the verdict. */
const STRICTER = 10;
/** An end that may fail more often than the others gets up to this many runs, once this many faulty runs have passed. */
const [END_RUNS, PASSES] = [40, 2];

/** How many times better two rates explain these runs than one. */
export function oddsOfDifferentRates(a: Runs, b: Runs): number {
  const both = { passes: a.passes + b.passes, failures: a.failures + b.failures };
  return Math.exp(fit(a).logChance + fit(b).logChance - fit(both).logChance);
}

/** Whether the runs of two candidates confirm that they fail at different rates. */
export function differInRate(a: Runs, b: Runs): boolean {
  return oddsOfDifferentRates(a, b) > ODDS_OF_TWO.toConfirm;
}

/** Looks for a split of the candidates that have failed into two sets with clearly different rates. */
export function twoRatesOf(evidence: Evidence): TwoRates | undefined {
  const { history, tallies } = evidence;
  const failed = [...tallies.keys()].filter((at) => hasFailed(evidence, at));
  if (evidence.certain || runsOf(evidence, failed).passes === 0) return undefined;

  const splits = failed.flatMap((pivot) => [
    failed.filter((at) => history.contains(at, pivot)),
    failed.filter((at) => tallies.get(at) === tallies.get(pivot)),
  ]);
  let best: TwoRates | undefined;
  let bestOdds = ODDS_OF_TWO.toAssume;
  for (const some of splits) {
    const others = failed.filter((at) => !some.includes(at));
    const [a, b] = [runsOf(evidence, some), runsOf(evidence, others)];
    const odds = others.length > 0 ? oddsOfDifferentRates(a, b) : 0;
    if (odds <= bestOdds) continue;
    bestOdds = odds;
    best = rateOf(a) < rateOf(b) ? { low: a, high: b } : { low: b, high: a };
  }
  return best;
}

/** Which of the two rates a candidate with these runs has. It is undefined until there are enough of them. */
export function whichRate(runs: Runs, rates: TwoRates, confidence: number): keyof TwoRates | undefined {
  const [low, high] = [rateOf(rates.low), rateOf(rates.high)];
  const logOdds = runs.failures * Math.log(high / low) + runs.passes * Math.log((1 - high) / (1 - low));
  if (Math.abs(logOdds) < Math.log(STRICTER / (1 - confidence))) return undefined;
  return logOdds > 0 ? "high" : "low";
}

/**
 * The evidence for a search in which the high rate is the failure and the low rate a pass. A candidate whose rate
 * is still unknown counts as built but untested, so it is run again if the search needs it.
 */
export function byRate(evidence: Evidence, rates: TwoRates): Evidence {
  const tallies = new Map<number, Tally>();
  const built = new Set(evidence.built);
  for (const [at, tally] of evidence.tallies) {
    const rate = whichRate(tally, rates, evidence.confidence);
    if (!rate && hasEvidence(tally) && canRepeat(evidence, at)) built.add(at);
    else tallies.set(at, { passes: Number(rate === "low"), failures: Number(rate === "high") });
  }
  return { ...evidence, tallies, built, certain: true };
}

/** The ends that seem to fail more often than the other faulty candidates. Reruns show whether they do. */
export function endsToCompare(evidence: Evidence, faulty: Runs, ends: number[]): number[] {
  if (faulty.passes < PASSES) return [];
  return ends.filter((at) => {
    const own = runsOf(evidence, [at]);
    if (own.failures === 0 || own.failures + own.passes >= END_RUNS || !canRepeat(evidence, at)) return false;
    const others = { passes: faulty.passes - own.passes, failures: faulty.failures - own.failures };
    return (
      own.passes === 0 ||
      (rateOf(own) > rateOf(others) && oddsOfDifferentRates(own, others) > ODDS_OF_TWO.toCompare)
    );
  });
}

function rateOf({ passes, failures }: Runs): number {
  return (failures + 1) / (passes + failures + 2);
}
