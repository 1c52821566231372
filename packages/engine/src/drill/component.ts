import { Component, languageOf, required } from "@cubisect/model";
import { type DrillContext, type DrillResults, note, sideOf } from "./context.ts";

/** Every subset of the components, but for the empty one and the whole. */
const GROUPS = Array.from({ length: 2 ** Component.options.length - 2 }, (_, number) =>
  Component.options.filter((_, bit) => (number + 1) & (1 << bit)),
);

/** From two toolkits to the fewest parts of the new one that give the old one the new behaviour. */
export async function* findComponents(context: DrillContext): DrillResults {
  const { request } = context.investigation;
  const { to, sides } = context.change;
  if (!["cuda", "cpp", "shell"].includes(request.language ?? languageOf(request.files))) return;
  const toolkit = required(sides.to.toolkit, "The newer toolkit");
  const sideOfMix = (components: Component[]) =>
    sideOf(context, "component", components.join("+"), { ...sides.from, mix: { toolkit, components } });

  let hasEvidence = false;
  for (let size = 1; size < Component.options.length; size++) {
    const groups = GROUPS.filter((group) => group.length === size);
    const results = await Promise.all(groups.map(sideOfMix));
    if (results.includes(undefined)) return;
    const enough = groups.filter((_, at) => results[at] === "new").flat();
    const components = Component.options.filter((component) => enough.includes(component));
    if (components.length > 0) return yield { kind: "components", components };
    hasEvidence ||= results.includes("old");
    // Offline, the cache may hold the sides' builds without their toolkits. No larger mix would build either.
    if (!hasEvidence && request.offline) break;
  }
  const why = hasEvidence ? "no mix of the two behaves like the newer" : "no mix of the two could be judged";
  yield note(`No component of ${to} was named: ${why}.`);
}
