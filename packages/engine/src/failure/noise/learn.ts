import type { Observation, Selection, Trial } from "@cubisect/model";
import { group, groups } from "d3-array";
import type { Entry } from "../entry.ts";
import { changeOfOutput, ranToEnd } from "../output.ts";
import { differencesBetween } from "./differences.ts";
import { outputLines, TIMESTAMP } from "./fields.ts";
import { fits, maskedOutput, type Noise, type Rule } from "./rules.ts";

const NO_NOISE: Noise = { rules: [], labels: [], isUnordered: false };
const MOST_RULES = 200;
/** More fields than this that differ at every candidate are results, and no banner. */
const MOST_LABELS = 50;

/** The versions that a banner may print, and how many must all differ in a field for it to be taken for one. */
const VERSIONS: [(selection: Selection) => string | undefined, number][] = [
  [({ commit }) => commit, 3],
  [({ toolkit }) => toolkit, 4],
  [({ packages }) => JSON.stringify(packages), 4],
];

/** What to ignore when comparing with the reference, given the trials so far and what is `known` already. */
export function learnNoise(reference: Observation, entries: Entry[], known = NO_NOISE): Noise {
  const complete = entries.filter(({ trial }) => ranToEnd(trial.observation));
  const candidates = [...group(complete, ({ position }) => position).values()].map((own) =>
    own.map(({ trial }) => trial.observation),
  );
  const labels = labelsOf(
    reference,
    complete.map(({ trial }) => trial),
  );
  const learnFrom = (some: Observation[][]) => {
    const unsteady = noiseOfRuns(some, known);
    const added = labels.filter((label) => !unsteady.rules.some((rule) => covers(rule, label)));
    return withOrder(some, {
      ...unsteady,
      rules: [...unsteady.rules, ...added],
      labels: [...known.labels, ...added],
    });
  };
  const noise = learnFrom(candidates);
  if (candidates.flat().some((seen) => changeOfOutput(seen, reference, noise))) return noise;
  // If nothing else differs, the change may be that the output has become unsteady, as it does with a race.
  return learnFrom(candidates.filter((runs) => runs.includes(reference)));
}

/** Whatever differs between two runs or builds of one candidate. */
function noiseOfRuns(candidates: Observation[][], known: Noise): Noise {
  const learned = candidates.flatMap(([first, ...rest]) =>
    first
      ? generalized(
          rest.flatMap((other) => differencesBetween(first, other)).map(({ rule }) => rule),
          first,
        )
      : [],
  );
  return { ...known, rules: distinct([...known.rules, ...learned]).slice(0, MOST_RULES) };
}

function withOrder(candidates: Observation[][], noise: Noise): Noise {
  const unordered = { ...noise, isUnordered: true };
  const outputs = (runs: Observation[], some: Noise) =>
    new Set(runs.map((run) => maskedOutput(run, some))).size;
  const isShuffled = (runs: Observation[]) =>
    outputs(runs, noise) > 1 && outputs(runs, unordered) < outputs(runs, noise);
  return candidates.some(isShuffled) ? unordered : noise;
}

const placeOf = ({ pattern, ignores }: Rule) => JSON.stringify([pattern, ignores]);
const covers = (rule: Rule, other: Rule) =>
  placeOf(rule) === placeOf(other) && (rule.nth === undefined || rule.nth === other.nth);

function distinct(rules: Rule[]): Rule[] {
  return groups(rules, (rule) => `${placeOf(rule)} ${rule.nth}`).flatMap(([, same]) => same.slice(0, 1));
}

/** A field that varies in most rows of a table is ignored in all of them. */
function generalized(rules: Rule[], output: Observation): Rule[] {
  return groups(distinct(rules), placeOf).flatMap(([, same]) => {
    const [first] = same;
    if (!first || same.length < 3) return same;
    const rows = outputLines(output).filter((line) => fits(line, first)).length;
    const isTable = first.pattern.length > 1 && (2 * same.length > rows || same.length >= MOST_RULES);
    return isTable ? [{ ...first, nth: undefined }] : same;
  });
}

/** The fields in which no two of the versions tested agree. Ignoring them keeps a banner from blaming the first. */
function labelsOf(reference: Observation, trials: Trial[]): Rule[] {
  const own = trials.find(({ observation }) => observation === reference)?.order.selection;
  const labels = distinct(
    VERSIONS.flatMap(([versionOf, needed]) => {
      const others = groups(trials, ({ order }) => versionOf(order.selection))
        .filter(([version]) => !own || version !== versionOf(own))
        .flatMap(([, same]) => same.slice(0, 1));
      const seen = others.flatMap(({ observation, order }) =>
        differencesBetween(reference, observation).map((difference) => ({
          ...difference,
          ...order.selection,
        })),
      );
      const inLines = seen.filter(({ line }) => line);
      return groups(inLines, ({ line }) => line).flatMap(([, inLine]) => {
        // Where the number of fields varies too, as in a commit's subject, the rest of the line is one value.
        const isOpen = inLine.some(({ rule }) => rule.ignores === "rest");
        const places = isOpen ? [inLine] : [...group(inLine, ({ rule }) => rule.ignores).values()];
        return places.flatMap((place) => {
          const values = groups(place, versionOf).map(([, same]) =>
            same.map(({ values }) => values[1]).join(" "),
          );
          const isHash = place.every(
            ({ commit, values }) => commit && values[1].includes(commit.slice(0, 7)) && commit.length >= 7,
          );
          const count = new Set(values).size;
          // Dates are no result, even where some candidates share one.
          const isDate =
            count > 1 && place.every(({ values }) => values.every((value) => TIMESTAMP.test(value)));
          const isLabel = isDate || (count === others.length && (isHash || count + 1 >= needed));
          return isLabel ? place.map(({ rule }) => rule) : [];
        });
      });
    }),
  );
  return labels.length > MOST_LABELS ? [] : labels;
}
