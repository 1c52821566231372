import { type JobRequest, shortName, type Trial } from "@cubisect/model";
import type { Target } from "../criterion.ts";
import type { Entry } from "../entry.ts";
import { isFailure } from "../outcome.ts";
import { ranToEnd } from "../output.ts";
import { TIMESTAMP } from "./fields.ts";
import { maskedOutput, type Rule } from "./rules.ts";

/** What a candidate still needs before a difference in output is trusted. */
export type Need = "fresh-build" | "run" | undefined;

const MOST_EXAMPLES = 3;
const LONGEST_EXAMPLE = 100;

/**
 * What `own`, one side of a difference, still needs. Output may hold the time of the build or of the run, so each
 * side is built again once both have been seen. Then they are run until luck cannot explain that each repeats itself.
 */
export function needOf({ confidence }: JobRequest, own: Trial[], other: Trial[]): Need {
  const [first, otherFirst] = [own[0], other[0]];
  if (!first || !otherFirst) return undefined;
  const since = Math.max(first.number, otherFirst.number);
  if (!own.some(({ number, order }) => order.fresh && number > since)) return "fresh-build";
  // The hardest noise to notice takes each of two values half of the time.
  const runs = 1 + Math.ceil(-Math.log2(1 - confidence) / 2);
  return own.length < runs ? "run" : undefined;
}

/** Whether the reference is worth building again at once, which saves a search that a build's time would mislead. */
export function mayHoldBuildTime({ reference }: Target, own: Trial[]): boolean {
  const isPending =
    own.some(({ observation }) => observation === reference) && !own.some(({ order }) => order.fresh);
  return reference !== undefined && isPending && TIMESTAMP.test(reference.stdout);
}

/** Why the output cannot show where anything changed, if it cannot. */
export function whyIncomparable(entries: Entry[], { reference, noise }: Target): string | undefined {
  const first = entries.find(({ trial }) => trial.observation === reference);
  if (!reference || !noise || !first) return undefined;
  const unsteady = `The output of ${shortName(first.trial.candidate)} differs from run to run`;
  const advice = "print only what is repeatable, or use --match";
  const rerun = entries.find(({ position, trial }) => position === first.position && isFailure(trial));
  if (rerun) return `${unsteady} (${rerun.trial.reason}), so a change in it proves nothing: ${advice}`;

  if (entries.some(({ trial }) => isFailure(trial) && ranToEnd(trial.observation))) return undefined;
  if (noise.labels.length > 0) {
    return `Every candidate tested prints something of its own (${examplesOf(noise.labels)}), and nothing else changes: leave that out, or use --match`;
  }
  // With no other number left, what was ignored was probably the result.
  const hidesResult =
    noise.rules.some(({ nth }) => nth !== undefined) && !/\d/.test(maskedOutput(reference, noise));
  return hidesResult
    ? `${unsteady} (${examplesOf(noise.rules)}), and nothing else changes: ${advice}`
    : undefined;
}

/** Says what was ignored. */
export function noiseNotes({ noise }: Target): string[] {
  if (!noise) return [];
  const { rules, labels, isUnordered } = noise;
  const unsteady = rules.filter((rule) => !labels.includes(rule));
  const ignored = (some: Rule[], why: string) =>
    some.length > 0
      ? [`Output that differs ${why} was ignored. It is in brackets here: ${examplesOf(some)}.`]
      : [];
  return [
    ...ignored(unsteady, "between runs or builds of one candidate"),
    ...ignored(labels, "at every candidate"),
    ...(isUnordered ? ["The order of the output's lines differs from run to run, and was ignored."] : []),
  ];
}

function examplesOf(rules: Rule[]): string {
  const examples = [
    ...new Set(rules.map(({ example }) => JSON.stringify(example.slice(0, LONGEST_EXAMPLE)))),
  ];
  const more = examples.length - MOST_EXAMPLES;
  return examples.slice(0, MOST_EXAMPLES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
