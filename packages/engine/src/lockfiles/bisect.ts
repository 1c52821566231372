import { type Axis, type Conclusion, InputError, type MovedDependency, required } from "@cubisect/model";
import { listed, withoutEcosystem } from "@cubisect/wording";
import { bisect } from "../bisect/bisect.ts";
import { type DrillContext, searchAgain } from "../drill/context.ts";
import type { Scope } from "../driver/range.ts";
import type { Answer } from "../failure/criterion.ts";
import type { Investigation } from "../investigation.ts";
import { bisectMetric } from "../metric/bisect.ts";
import { groupsOf, movedBy } from "./groups.ts";
import { BudgetSpent, Mixes } from "./mixes.ts";
import { type SmallestSet, smallestSet } from "./smallest-set.ts";

/** Of packages that move together, up to this many are tried alone, to pick the one whose releases are searched. */
const MAX_TRIED_ALONE = 3;

/** From two whole environments to the packages that carry the change, and to a release of the first of those. */
export async function bisectLockfiles(investigation: Investigation, scope: Scope): Promise<Answer> {
  const { metric } = investigation.request;
  const ends = await (metric ? bisectMetric : bisect)(investigation, scope);
  const [change] = ends.verdict.changes;
  if (!change) return ends;

  const context = { investigation, change, target: metric ? undefined : ends.target };
  const moves = required(scope.axis.moves, "The packages that differ");
  const mixes = new Mixes(context, scope.axis, scope.pins);
  const differing = moves.map(({ name }) => name).sort();
  const answerWith = (verdict: Conclusion, dependencies: MovedDependency[], notes: string[]): Answer => {
    const changes = verdict.changes.map((one) => ({
      ...one,
      findings: [...one.findings, { kind: "dependencies" as const, dependencies }],
    }));
    const all = new Set([...notes, ...verdict.notes, ...ends.verdict.notes]);
    return { ...ends, verdict: { ...verdict, changes, notes: [...all] } };
  };
  const unexplained = (why: string) =>
    answerWith(
      ends.verdict,
      differing.map((name) => ({ name, ...mixes.versionsOf(name) })),
      [`No package was named, because ${why}.`],
    );

  try {
    const set = await smallestSet(groupsOf(moves), (groups) => mixes.sideOf(movedBy(groups)));
    const { first, verdict, notes } = await searchReleases(context, mixes, set);
    if (verdict.changes.length === 0) {
      return unexplained(
        investigation.spent
          ? `${investigation.spent} ran out`
          : `the move of ${withoutEcosystem(first)} did not give the change again`,
      );
    }
    const causes = [...new Set([first, ...set.causes.flatMap(({ names }) => names)])];
    const along = set.along.flatMap(({ names }) => names);
    const dependencies = [...new Set([...causes, ...differing])].map((name) => ({
      name,
      ...mixes.versionsOf(name),
      ...(!along.includes(name) && { cause: causes.includes(name) }),
    }));
    return answerWith(verdict, dependencies, [...notesOn(set), ...notes]);
  } catch (error) {
    if (error instanceof BudgetSpent) return unexplained(`${investigation.spent} ran out`);
    throw error;
  }
}

/** Bisects the releases of one of the causes, with the rest of the set at their new versions. */
async function searchReleases(context: DrillContext, mixes: Mixes, { causes, along }: SmallestSet) {
  const { names: group } = required(causes[0], "A cause");
  const others = movedBy([...causes, ...along]).filter((name) => !group.includes(name));
  const changed = group.filter((name) => name in mixes.old && name in mixes.new);
  const alone = group.length > 1 ? await firstThatSuffices(changed, others, mixes) : group[0];
  const first = required(alone ?? changed[0] ?? group[0], "A cause");
  const search = (axis: Omit<Axis, "name">, pins = mixes.pins) =>
    searchAgain(context, { axis: { ...axis, name: first, oldEnd: 0 }, pins, level: "axis" });

  const { from, to } = mixes.versionsOf(first);
  const isRelease = (version: string | null): version is string =>
    version !== null && /^\d[^=]*$/.test(version);
  const hasReleases =
    isRelease(from) && isRelease(to) && [mixes.old, mixes.new].every((side) => !side[first]?.includes("@"));
  const notes =
    alone && group.length > 1
      ? [`Forced apart from the rest, ${withoutEcosystem(first)} gave the change alone.`]
      : [];
  const unlisted = (error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    notes.push(`Any releases between ${from} and ${to} were not searched. ${error.message}`);
    return [];
  };
  const between = hasReleases
    ? await context.investigation.lab.releasesBetween(first, from, to).catch(unlisted)
    : [];
  // Causes that break without each other, and did not say so, have no releases that could be tried with the rest.
  const isSeparable = (await mixes.sideOf(others)) === "old";
  if (hasReleases && isSeparable) {
    // Each release brings the versions that it asks for of the packages that are tied to it.
    const free = alone ? [first] : group;
    const held = Object.entries(mixes.with(others)).filter(([name]) => !free.includes(name));
    const tied = changed.filter((name) => name !== first && free.includes(name)).map((name) => [name, ""]);
    const candidates = [from, ...between, to].map((id) => ({ id }));
    const verdict = await search(
      { kind: "package", candidates },
      { ...mixes.pins, locked: Object.fromEntries([...held, ...tied]) },
    );
    if (verdict.changes.some(({ kind }) => kind === context.change.kind)) return { first, verdict, notes };
  }
  const candidates = [
    { id: from ?? "none", locked: mixes.with(isSeparable ? others : movedBy(along)) },
    { id: to ?? "none", locked: mixes.with([...others, ...group]), leftOut: between },
  ];
  return { first, verdict: await search({ kind: "lockfiles", candidates }), notes };
}

async function firstThatSuffices(
  names: string[],
  others: string[],
  mixes: Mixes,
): Promise<string | undefined> {
  for (const name of names.slice(0, MAX_TRIED_ALONE)) {
    if ((await mixes.sideOf([...others, name])) === "new") return name;
  }
  return undefined;
}

function notesOn({ causes, along }: SmallestSet): string[] {
  const named = (names: string[]) =>
    listed([
      ...names.slice(0, 8).map(withoutEcosystem),
      ...(names.length > 8 ? [`${names.length - 8} more`] : []),
    ]);
  const tied = causes.filter(({ names }) => names.length > 1);
  const needed = along.flatMap(({ names }) => names);
  return [
    ...tied.map(
      ({ names }) => `These ask for each other's versions, so they were moved together: ${named(names)}.`,
    ),
    ...(needed.length > 0
      ? [`The cause cannot move without ${named(needed)}, which did not give the change alone.`]
      : []),
  ];
}
