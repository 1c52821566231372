import type { MovedDependency, Selection } from "@cubisect/model";
import { sameJson } from "../investigation.ts";
import { type DrillContext, type DrillResults, note, type Side, sideOf } from "./context.ts";
import { shrink } from "./shrink.ts";

/** A dependency that both sides have, so that each can be given the other's version. */
export type SwappableDependency = MovedDependency & { from: string; to: string };

/** If the dependencies cannot all be held back at once, up to this many are tried singly. Each try is an install. */
const MAX_SINGLES = 4;

/** The packages, other than the one on the axis, whose versions differ between a change's sides. */
export function movedDependencies(
  { investigation, change }: DrillContext,
  axisName: string,
): MovedDependency[] {
  const versionsOf = (side: Selection) =>
    investigation.trials.find(
      ({ order, observation }) => observation.environment && sameJson(order.selection, side),
    )?.observation.environment?.versions;
  const [old, newer] = [change.sides.from, change.sides.to].map(versionsOf);
  if (!old || !newer) return [];
  const normalize = (name: string) => name.toLowerCase().replace(/[-_.]+/g, "-");
  return Object.keys({ ...old, ...newer })
    .filter(
      (name) => name.includes(":") && normalize(name) !== normalize(axisName) && old[name] !== newer[name],
    )
    .sort()
    .map((name) => ({ name, from: old[name] ?? null, to: newer[name] ?? null }));
}

/** Checks which of the moved dependencies are causes. It returns them if they are enough without the package. */
export async function* checkDependencies(
  context: DrillContext,
  moved: MovedDependency[],
): DrillResults<SwappableDependency[]> {
  const swappable = moved.filter((one): one is SwappableDependency => Boolean(one.from && one.to));
  if (swappable.length === 0) return [];

  const isCause = new Map<MovedDependency, boolean>();
  const withAllHeldBack = await sideWithSwapped(context, "to", swappable);
  if (withAllHeldBack === "new") {
    for (const one of swappable) isCause.set(one, false);
  } else if (withAllHeldBack === "old") {
    // `shrink` keeps a subset that is "new", but here the subset wanted is one that restores the old behaviour.
    const flip = (side: Side): Side => (side === "old" ? "new" : side === "new" ? "old" : side);
    const holdBack = async (some: SwappableDependency[]) => flip(await sideWithSwapped(context, "to", some));
    const { items, minimal } = await shrink(swappable, ({ name }) => name, holdBack);
    if (minimal) for (const one of swappable) isCause.set(one, items.includes(one));
  } else if (withAllHeldBack === "neither" && swappable.length <= MAX_SINGLES) {
    for (const one of swappable) {
      const side = await sideWithSwapped(context, "from", [one]);
      if (side === "old" || side === "new") isCause.set(one, side === "new");
    }
  }

  const unchecked = swappable.filter((one) => !isCause.has(one)).map(({ name }) => name);
  if (unchecked.length > 0) {
    yield note(`It could not be checked whether the cause is among these: ${unchecked.join(", ")}.`);
  }
  const causes = swappable.filter((one) => isCause.get(one));
  const needsPackageToo =
    withAllHeldBack === "old" &&
    causes.length > 0 &&
    (await sideWithSwapped(context, "from", causes)) === "old";
  const dependencies = moved.map((one) => (isCause.has(one) ? { ...one, cause: isCause.get(one) } : one));
  yield { kind: "dependencies", dependencies };
  return needsPackageToo ? [] : causes;
}

export function versionsOn(side: "from" | "to", dependencies: SwappableDependency[]): Record<string, string> {
  return Object.fromEntries(dependencies.map((one) => [one.name, one[side]]));
}

/** Tests one side of the change with the other side's versions of some dependencies. */
function sideWithSwapped(
  context: DrillContext,
  base: "from" | "to",
  dependencies: SwappableDependency[],
): Promise<Side> {
  const { change } = context;
  const overrides = versionsOn(base === "from" ? "to" : "from", dependencies);
  const names =
    dependencies.length > 2
      ? [`${dependencies.length} ${base === "from" ? "new" : "old"} dependencies`]
      : Object.entries(overrides).map((pair) => pair.join("@"));
  const candidate = [change[base], ...names].join(" + ");
  return sideOf(context, "dependency", candidate, { ...change.sides[base], overrides });
}
