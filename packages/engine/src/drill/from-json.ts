import { type Conclusion, changeFromJson, required, type Verdict } from "@cubisect/model";

/** For the searches that still give their verdict as JSON. */
export function conclusionOf(verdict: Verdict): Conclusion {
  const changes = verdict.changes.map((change) => ({
    ...changeFromJson(change),
    sides: required(change.sides, "A change's pair of environments"),
  }));
  return { ...verdict, changes };
}
