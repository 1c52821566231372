import { type DetectedChange, findingOf, type Observation, type Trial } from "@cubisect/model";
import { mean, sum } from "d3-array";
import { check } from "../../check.ts";
import { isCertain, type Target } from "../../failure/criterion.ts";
import { isFailure } from "../../failure/outcome.ts";
import { type Symptom, sameSymptom, symptomsOf } from "../../failure/symptom.ts";
import { type SuiteFacts, suiteFacts, type TestId } from "../../failure/tests.ts";
import type { Investigation } from "../../investigation.ts";
import { failingLines, isAtAnchor, overlap } from "../anchor.ts";
import type { Draft } from "../draft.ts";
import {
  afresh,
  allOf,
  CONFIRMING_RUNS,
  type Pair,
  type Side,
  sidesOf,
  times,
  type Variant,
} from "./pair.ts";

/** A flaky failure must show this often, or it would get rarer with every variant that had a lucky run. */
const FLAKY_FAILURES = 2;
/** About how many runs rule out a flaky failure, as a multiple of the runs that it takes to show once. */
const RUNS_TO_CLEAR = 6;
/** The failing side turns down more variants, so it goes first unless it takes this many times as long, as a hang does. */
const DEARER = 3;

/** One side passes, and the other shows the same failure. */
export function failurePair(investigation: Investigation, change: DetectedChange, given: Target): Pair {
  const { good, bad } = sidesOf(change);
  // Lines move as the text shrinks, so the draft's anchor takes the place of the symptom's line.
  const target = { ...given, symptom: given.symptom && { ...given.symptom, file: undefined } };
  const seen = findingOf(change, "rate");
  const rate = seen && seen.failures < seen.runs ? seen : undefined;
  const trialsOn = (side: Side) => investigation.trials.filter(({ candidate }) => candidate === change[side]);
  const isClean = trialsOn(good).every(({ reason, outcome }) => outcome !== "pass" || !reason);
  const secondsOn = (side: Side) =>
    mean(trialsOn(side), ({ observation: { seconds } }) => sum([seconds.build, seconds.run])) ?? 0;
  // A side that took no time was in the cache.
  const isGoodFirst = !rate && !target.suite && secondsOn(bad) > DEARER * Math.max(1, secondsOn(good));

  const suites = new WeakMap<Draft, SuiteFacts>();
  const passes = (variant: Variant) => async () => {
    const own = { ...target, suite: suites.get(variant.draft) };
    const checked = await check(investigation, { ...variant[good], target: own, rate });
    return checked && checked.outcome === "pass" && !(isClean && checked.trials.at(-1)?.reason);
  };
  const fails = (variant: Variant) => async () => {
    const checked = await check(investigation, { ...variant[bad], target, rate });
    if (!checked) return undefined;
    const failure = checked.outcome === "fail" && checked.trials.find(isFailure);
    if (!failure) return false;
    const { suite, symptom } = target;
    if (suite && symptom?.test) suites.set(variant.draft, suiteOf(symptom.test, failure.observation, suite));
    return isSame(failure, target, variant.draft) && !failsElsewhere(failure, variant.draft);
  };

  const reruns = isCertain(target) ? 0 : CONFIRMING_RUNS - 1;
  const flakyRuns = rate && Math.ceil((rate.runs / rate.failures) * (RUNS_TO_CLEAR + FLAKY_FAILURES));
  return {
    trials: { holds: flakyRuns ?? 2, confirms: 2 * (flakyRuns ?? 1 + reruns) },
    holds(variant) {
      const failing = times(rate ? FLAKY_FAILURES : 1, fails(variant));
      return allOf(isGoodFirst ? [passes(variant), ...failing] : [...failing, passes(variant)]);
    },
    // Each check of a flaky failure is many runs, and a new build for each of them would show nothing more.
    confirms: (variant) =>
      rate
        ? allOf([...times(CONFIRMING_RUNS, fails(variant)), passes(variant)])
        : allOf([fails, passes].flatMap((is) => [is(afresh(variant)), ...times(reruns, is(variant))])),
  };
}

/** A variant has fewer tests, so its own failing run tells how many the good side must run. */
function suiteOf(test: TestId, failing: Observation, original: SuiteFacts): SuiteFacts {
  const own = suiteFacts(test, failing, []);
  const { ran = 0, skipped = 0 } = original.example?.counts ?? {};
  return {
    ...own,
    keepsGoing: original.keepsGoing,
    hasPassed: original.hasPassed,
    fewestRan: own.fewestRan - (ran - original.fewestRan),
    mostSkipped: own.mostSkipped + (original.mostSkipped - skipped),
  };
}

/** Another check of the same test, or another call that ends in the same exception, may be another bug. */
function failsElsewhere({ observation }: Trial, draft: Draft): boolean {
  const { failingLines: known = [] } = draft;
  return (
    known.length > 0 &&
    failingLines(draft, observation).some((line) => !known.some((one) => overlap(one, line)))
  );
}

/**
 * A bisection's failures may be worded a little differently, but a reduction must not lose what marks its own. The
 * same words about another line of the reproducer are another bug, and so is a bare exit code in place of a message.
 */
function isSame({ observation }: Trial, { symptom, usual }: Target, draft: Draft): boolean {
  const { anchor } = draft;
  if (!symptom || !(anchor || symptom.unexplained)) return true;
  const wordsOf = ({ message }: Symptom) => message.replace(/\S*\d\S*/g, "");
  return symptomsOf(observation, usual).some(
    (seen) =>
      sameSymptom(symptom, seen) &&
      (anchor ? isAtAnchor(draft, seen, anchor) : wordsOf(seen) === wordsOf(symptom)),
  );
}
