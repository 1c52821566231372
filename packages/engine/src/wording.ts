import { shortName } from "@cubisect/model";
import { sentence } from "@cubisect/wording";

export function inconclusive(summary: string) {
  return { kind: "inconclusive" as const, summary: sentence(summary), changes: [], notes: [] };
}

export function unsteadyOutput(candidate: string) {
  return inconclusive(
    `The output of ${shortName(candidate)} differs from run to run, so a change in it proves nothing: ` +
      "print only what is repeatable, or use --match",
  );
}
