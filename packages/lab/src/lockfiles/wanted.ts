import { parsePackage } from "@cubisect/model";
import type { Wanted } from "../sources/source.ts";

/** Adds the packages of a trial's saved environment to what it asks of one source. Named packages come first. */
export function withLocked(wanted: Wanted, ecosystem: string, installsLocks: boolean): Wanted {
  const { lockfile, selection } = wanted.spec;
  const selected =
    selection.locked && Object.entries(selection.locked).map(([id, pin]) => ({ ...parsePackage(id), pin }));
  const all = lockfile ?? selected;
  if (!all) return wanted;
  const locked = all.filter((one) => one.ecosystem === ecosystem && !(one.name in wanted.packages));
  if (installsLocks) return { ...wanted, locked };

  const exact = Object.fromEntries(locked.filter(({ pin }) => pin).map(({ name, pin }) => [name, pin]));
  return {
    ...wanted,
    packages: { ...exact, ...wanted.packages },
    forced: [...wanted.forced, ...Object.keys(exact)].sort(),
  };
}
