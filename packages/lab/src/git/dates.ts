import { InputError } from "@cubisect/model";
import type { Mirror } from "./mirror.ts";
import { git } from "./plumbing.ts";

const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?) ?(Z|[+-]\d\d:?\d\d)?)?$/;

export function isDate(text: string): boolean {
  return DATE.test(text);
}

/**
 * The last second that a date covers. An old end covers none of its own day, so that the commits of both days are
 * in a range. A time without a zone is in UTC, so that a job means the same on every machine.
 */
export function lastSecondOf(text: string, isOldEnd: boolean): number {
  const [, day, time, zone = "Z"] = DATE.exec(text) ?? [];
  const start = Date.parse(`${day}T${time ?? "00:00"}${zone.replace(/(\d\d)(\d\d)/, "$1:$2")}`) / 1000;
  // Date.parse takes the 30th of February for a day in March.
  if (Number.isNaN(start) || !new Date(`${day}T00:00Z`).toISOString().startsWith(`${day}T`)) {
    throw new InputError(`${text} is not a date. Write it like 2025-01-31 or 2025-01-31T14:00.`);
  }
  if (time) return start;
  return isOldEnd ? start - 1 : start + 24 * 3600 - 1;
}

/** What a branch was at a date. Only first parents count: a side branch's commit may have been merged much later. */
export async function commitAt(
  mirror: Mirror,
  tip: string,
  date: string,
  isOldEnd: boolean,
): Promise<string> {
  const newest = (condition: string) =>
    git(mirror.gitDir, ["rev-list", "--first-parent", "-1", condition, tip]);
  const found = await newest(`--min-age=${Math.max(0, lastSecondOf(date, isOldEnd))}`);
  if (found) return found;
  const first = await newest("--max-parents=0");
  const isCut = mirror.shallow.includes(first);
  if (isOldEnd && !isCut) return first;
  const began = await git(mirror.gitDir, ["show", "--no-patch", "--format=%cs", first]);
  throw new InputError(
    `${mirror.repo} has no commit from ${date} or before: its first is from ${began}.` +
      (isCut ? " The clone is shallow, and git fetch --unshallow gets the rest." : ""),
  );
}
