import type { Verdict } from "@cubisect/model";
import { readingText } from "@cubisect/wording";
import type { Choice } from "./choose.ts";

/** Says in a verdict which reading of the report it is about, and why. */
export function withChoice(verdict: Verdict, choice: Choice | undefined): Verdict {
  if (!choice) return verdict;
  const { reading, passedOver } = choice;
  const notes = [`The report was read as: ${readingText(reading)}.${whyTaken(choice)}`, ...verdict.notes];
  // What was found among other candidates says nothing of those that the report names.
  if (passedOver?.refusal && verdict.changes.length === 0) {
    const summary = `The report's own range could not be tested, and no change was found in another. ${passedOver.refusal}`;
    return { ...verdict, kind: "inconclusive", summary, reading, notes };
  }
  return { ...verdict, reading, notes };
}

function whyTaken({ fit, passedOver, tried }: Choice): string {
  if (passedOver) {
    const first = ` The first reading (${readingText(passedOver.reading)})`;
    return passedOver.refusal
      ? `${first} could not be tried: ${passedOver.refusal}`
      : `${first} did not tell its versions apart in the way that was reported.`;
  }
  return fit === "nothing" && tried > 1
    ? ` None of the ${tried} readings showed a difference in its first trials.`
    : "";
}
