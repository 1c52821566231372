import { type Observation, required } from "@cubisect/model";
import { criterionFor, type Target } from "../../failure/criterion.ts";
import { maskedOutput } from "../../failure/noise/rules.ts";
import { ranToEnd } from "../../failure/output.ts";
import type { Investigation } from "../../investigation.ts";
import { experimentFor, type Subject } from "../../order.ts";
import { afresh, allOf, CONFIRMING_RUNS, type Pair, times, type Variant } from "./pair.ts";

/** Undefined where one output has ended. */
type Line = string | undefined;

/**
 * The two sides print something different, in the same line as they did on the original. Its numbers may change,
 * because a checksum depends on code that has nothing to do with the bug.
 */
export function outputPair(investigation: Investigation, { reference, example, noise }: Target): Pair {
  const { request } = investigation;
  const linesOf = (observation: Observation) => maskedOutput(observation, noise).split("\n").filter(Boolean);
  const original = firstDifference(
    linesOf(required(reference, "The old side's output")),
    linesOf(required(example, "The new side's output")),
  );
  const shapes = original.map(shapeOf);

  /** A run, and those of its lines that are like the ones which differed. They are null if it did not run to its end. */
  const run = async (subject: Subject, against?: Observation) => {
    const criterion = criterionFor(request, { reference: against, noise });
    const tested = await investigation.test(experimentFor(request, subject), criterion);
    if (!tested) return undefined;
    const { observation } = tested.trial;
    const lines = linesOf(observation).filter((line) => shapes.includes(shapeOf(line)));
    return { observation, lines: !observation.obstacle && ranToEnd(observation) ? lines : null };
  };

  const differs = async (first: Variant, again: Variant, rerunsFor: (difference: Line[]) => number) => {
    const old = await run(first.from);
    if (!old) return undefined;
    if (!old.lines || (original[0] !== undefined && old.lines.length === 0)) return false;
    const newer = await run(first.to, old.observation);
    if (!newer) return undefined;
    const difference = newer.lines ? firstDifference(old.lines, newer.lines) : [];
    if (difference.length === 0 || difference.some((line, side) => shapeOf(line) !== shapes[side]))
      return false;
    const repeats = (subject: Subject, { lines }: typeof old) =>
      times(rerunsFor(difference), async () => {
        const rerun = await run(subject, old.observation);
        return rerun && rerun.lines?.join("\n") === lines?.join("\n");
      });
    return allOf([...repeats(again.from, old), ...repeats(again.to, newer)]);
  };

  // Other values than the original's may be noise, such as an address, until each side has repeated its own.
  const isOriginal = (difference: Line[]) => difference.every((line, side) => line === original[side]);
  return {
    trials: { holds: 4, confirms: 2 * CONFIRMING_RUNS },
    holds: (variant) => differs(variant, variant, (difference) => (isOriginal(difference) ? 0 : 1)),
    confirms: (variant) => differs(afresh(variant), variant, () => CONFIRMING_RUNS - 1),
  };
}

/** The old side's line and the new side's, or nothing if the outputs are the same. */
function firstDifference(old: string[], newer: string[]): Line[] {
  const longer = old.length > newer.length ? old : newer;
  const at = longer.findIndex((_, index) => old[index] !== newer[index]);
  return at < 0 ? [] : [old[at], newer[at]];
}

function shapeOf(line: Line): Line {
  return line?.replace(/[\w.+-]+/g, (word) => (/\d/.test(word) ? "0" : word));
}
