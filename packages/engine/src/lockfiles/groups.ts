import type { Move } from "@cubisect/model";

/** Packages that ask for each other's versions, so that none can move without the rest. */
export interface Group {
  /** The one that most of the others are tied to comes first. */
  names: string[];
  /** Its own packages, and all that must move before them. */
  closure: Set<string>;
}

/** In an order in which they can be moved one after another. That is the given order, wherever it allows. */
export function groupsOf(moves: Move[]): Group[] {
  const needs = new Map(moves.map((move) => [move.name, move.needs]));
  const closures = new Map(
    moves.map(({ name }) => {
      const closure = new Set([name]);
      for (const one of closure) for (const other of needs.get(one) ?? []) closure.add(other);
      return [name, closure];
    }),
  );
  const groups: Group[] = [];
  const placed = new Set<string>();
  function place(name: string): void {
    const closure = closures.get(name);
    if (!closure || placed.has(name)) return;
    const names = [...closure].filter((other) => closures.get(other)?.has(name));
    for (const one of names) placed.add(one);
    for (const other of closure) place(other);
    const ties = (one: string) => names.filter((other) => needs.get(one)?.includes(other)).length;
    groups.push({ names: names.sort((a, b) => ties(b) - ties(a)), closure });
  }
  for (const { name } of moves) place(name);
  return groups;
}

/** The packages that move if these groups do. */
export function movedBy(groups: Group[]): string[] {
  return [...new Set(groups.flatMap(({ closure }) => [...closure]))].sort();
}

export function isMovedBy(groups: Group[], { names }: Group): boolean {
  return groups.some(({ closure }) => names.every((name) => closure.has(name)));
}
