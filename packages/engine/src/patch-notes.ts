import { type Change, type JobRequest, shortName, type Trial } from "@cubisect/model";

/** Says where each `--patch` applied, and warns where that differs between the two sides of a change. */
export function patchNotes({ patch: names }: JobRequest, changes: Change[], trials: Trial[]): string[] {
  return names.flatMap((name, index) => {
    const applied = new Map(
      trials.flatMap(({ level, order, observation }) => {
        const fact = observation.patches?.[index];
        return level === "axis" && order.selection.commit && fact
          ? [[order.selection.commit, fact.applied] as const]
          : [];
      }),
    );
    const warnings = changes.flatMap(({ from, to }) => {
      const [before, after] = [applied.get(from), applied.get(to)];
      if (before === undefined || after === undefined || before === after) return [];
      return (
        `--patch ${name} ${before ? "stops" : "starts"} applying at ${shortName(to)}, the very commit that was found, ` +
        "so the change may be the patch's and not the commit's."
      );
    });
    const count = [...applied.values()].filter(Boolean).length;
    const share = `--patch ${name} applied to ${count} of the ${applied.size} commits tested.`;
    return [...warnings, ...(count < applied.size ? [share] : [])];
  });
}
