import type { Move } from "@cubisect/model";
import type { Contents } from "../layer.ts";

/**
 * The packages that differ between two environments, each with those that must have moved before it can. Packages
 * that many others require come last: a new package tends to declare what it needs, but an old one could not know
 * what would break it.
 */
export function movesBetween(old: Contents, newer: Contents): Move[] {
  const changed = Object.keys({ ...old, ...newer }).filter((id) => old[id]?.pin !== newer[id]?.pin);
  const needs = new Map(changed.map((id) => [id, new Set<string>()]));
  const users = new Map<string, number>();
  for (const [own, other] of [
    [old, newer],
    [newer, old],
  ] as const) {
    for (const [user, { requires }] of Object.entries(own)) {
      for (const { id, accepts, isOptional } of requires) {
        const [here, there] = [own[id]?.pin, other[id]?.pin];
        // A requirement that its own environment does not meet is for another platform, or was overridden.
        if (here === undefined || id === user || !accepts(here)) continue;
        users.set(id, (users.get(id) ?? 0) + 1);
        const isMetByBoth = there === undefined ? isOptional : accepts(there);
        if (isMetByBoth || !needs.has(user) || !needs.has(id)) continue;
        if (own === newer) needs.get(user)?.add(id);
        else needs.get(id)?.add(user);
      }
    }
  }
  return [...needs]
    .map(([name, others]) => ({ name, needs: [...others].sort() }))
    .sort((a, b) => (users.get(a.name) ?? 0) - (users.get(b.name) ?? 0) || (a.name < b.name ? -1 : 1));
}
