import {
  type Axis,
  type DetectedChange,
  findingOf,
  type MovedDependency,
  required,
  type Selection,
  shortName,
} from "@cubisect/model";
import { examineCommit } from "./commit.ts";
import { type DrillContext, type DrillResults, note, searchAgain, sideOf } from "./context.ts";
import { checkDependencies, type SwappableDependency, versionsOn } from "./dependencies.ts";

interface Commits {
  axis: Axis;
  pins: Selection;
}

/** From two releases of a package to a dependency that moved with it, or else to one of its own commits. */
export async function* examineRelease(
  context: DrillContext,
  packageId: string,
  moved: MovedDependency[],
): DrillResults {
  const causes = yield* checkDependencies(context, moved);
  const commits = await context.investigation.lab.commitsBetween(packageId, context.change.sides);
  if (causes.length > 0) {
    if ("reason" in commits || !(await comeFromSameRepository(context, commits, causes))) {
      const ranges = causes.map(({ name, from, to }) => `--package ${name}@${from}..${to}`);
      return yield note(`To go on, bisect ${ranges.join(" or ")}.`);
    }
    const dependencies = moved.filter((one) => !causes.some((cause) => cause === one));
    yield { kind: "dependencies", dependencies };
  }
  if ("reason" in commits) yield note(commits.reason);
  else yield* findCommit(context, commits, moved);
}

/** Between lockfiles, the dependencies have been checked already, and the change is at a release of the first. */
export async function* examineLockedRelease(context: DrillContext): DrillResults {
  const { change, investigation } = context;
  const [first] = findingOf(change, "dependencies")?.dependencies ?? [];
  if (!first || !change.sides.to.packages?.[first.name]) return;
  const commits = await investigation.lab.commitsBetween(first.name, change.sides);
  if ("reason" in commits) yield note(commits.reason);
  else yield* findCommit(context, commits, []);
}

/**
 * Whether the dependencies live in the package's own repository. A checkout then brings its own copies, so the
 * newest commit has the new behaviour even though their old versions are asked for.
 */
async function comeFromSameRepository(
  context: DrillContext,
  { axis, pins }: Commits,
  dependencies: SwappableDependency[],
): Promise<boolean> {
  const commit = required(axis.candidates.at(-1), "The newer release's commit").id;
  const overrides = versionsOn("from", dependencies);
  return (await sideOf(context, "dependency", commit, { ...pins, commit, overrides })) === "new";
}

async function* findCommit(context: DrillContext, commits: Commits, moved: MovedDependency[]): DrillResults {
  const { from, to, kind } = context.change;
  const { changes, summary } = await searchAgain(context, { ...commits, level: "commit" });
  const alike = changes.filter((change) => change.kind === kind && !findingOf(change, "drift"));
  // Of several steps in a metric, the largest is followed. Of several failures, the last is.
  const change = alike.toSorted((a, b) => stepSize(a) - stepSize(b)).at(-1);
  const { preferred, ...pins } = commits.pins;
  // The change may need a dependency that moved, as well as a commit.
  if (!change && preferred && moved.length > 0)
    return yield* findCommit(context, { ...commits, pins }, moved);
  if (!change) return yield note(`No commit between ${from} and ${to} could be named. ${summary}`);

  const others = alike.filter((other) => other !== change).map((other) => shortName(other.to));
  if (others.length > 0) yield note(`Within ${to}, it also changes that way at ${others.join(", ")}.`);
  if (change.suspects.length > 1) {
    const several = findingOf(change, "several-suspects");
    if (several) yield note(several.reason);
    return yield { kind: "commit-suspects", hashes: change.suspects };
  }
  yield* examineCommit({ ...context, change }, change === changes.at(-1) ? commits.axis : undefined);
}

function stepSize(change: DetectedChange): number {
  const step = findingOf(change, "step");
  return step ? Math.abs(step.levels.to - step.levels.from) : 0;
}
