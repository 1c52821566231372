/** The sentences about changes in a verdict's `summary`. */
import {
  type Axis,
  type Conclusion,
  type DetectedChange,
  type Failure,
  findingOf,
  type Hunk,
  shortName,
  spansLeftOut,
} from "@cubisect/model";
import { formatAmount, formatPercent } from "./figures.ts";
import { counted, failing, howOften, listed, named, sentence, withoutEcosystem } from "./phrases.ts";

const MAX_STEPS = 5;
const MAX_PLACES = 3;

/** Where a change is, as far as that is known. */
export type Place = Pick<DetectedChange, "from" | "to" | "suspects">;

/** "commit c3", "one of 4 commits (c2 to c5)", or in a list "one of 9 commits between c0 and c9". */
export function suspectsPhrase(axis: Axis, place: Place): string {
  const { from, to, suspects } = place;
  const [first, last] = [suspects[0], suspects.slice(1).at(-1)];
  if (!first || !last) return named(axis, to);
  const which = spansLeftOut(axis, place)
    ? `between ${shortName(from)} and ${shortName(to)}`
    : `(${shortName(first)} to ${shortName(last)})`;
  return `one of ${counted(axis, suspects.length)} ${which}`;
}

/** "It works with toolkit 12.3.107, and fails to build from toolkit 12.4.99: …". */
export function failureSummary(axis: Axis, changes: DetectedChange[], failure: Failure | undefined): string {
  const clauses = changes.map((change, index) => {
    const { kind, from } = change;
    const where = suspectsPhrase(axis, change);
    if (index > 0) return `${kind === "fix" ? "is fixed" : "breaks again"} in ${where}`;
    const fails = failing(failure) + howOften(findingOf(change, "rate"));
    return kind === "fix"
      ? `${fails} ${change.suspects.length > 1 ? "with" : "up to"} ${named(axis, from)}, and is fixed in ${where}`
      : `works with ${named(axis, from)}, and ${fails} from ${where}`;
  });
  return sentence(`It ${clauses.join(", then ")}: ${failure?.message}`);
}

/** "kernel-time rises by 7% at commit 2807156a, from 2 ms to 2.14 ms (a ratio of 1.0650 to 1.0750)". */
export function metricSummary(
  metric: string,
  axis: Axis,
  changes: DetectedChange[],
  /** In a matrix, the conditions under which a step shows: " with -O3". */
  conditionOf = (_change: DetectedChange) => "",
): string {
  const steps = changes.map(
    (change) => `${movementOf(metric, change)} ${placeOf(axis, change)}${conditionOf(change)}`,
  );
  const [first, second] = changes;
  if (first && !second) return sentence(`${metric} ${steps[0]}${levelsOf(metric, first)}`);
  const shown = steps.length > MAX_STEPS ? [...steps.slice(0, MAX_STEPS), "more"] : steps;
  return sentence(`${metric} changes ${changes.length} times: it ${listed(shown)}`);
}

function movementOf(metric: string, change: DetectedChange): string {
  const step = findingOf(change, "step");
  if (!step) return change.kind === "fix" ? "comes back within the time limit" : "goes over the time limit";
  const rises = step.levels.to > step.levels.from;
  const verb = findingOf(change, "drift") ? `drifts ${rises ? "up" : "down"}` : rises ? "rises" : "falls";
  return step.ratio === null
    ? `${verb} from 0 to ${formatAmount(step.levels.to, metric, step.unit)}`
    : `${verb} by ${formatPercent(step.ratio - 1)}`;
}

function placeOf(axis: Axis, change: DetectedChange): string {
  const { from, to, suspects } = change;
  if (spansLeftOut(axis, change)) return `between ${named(axis, from)} and ${shortName(to)}`;
  if (suspects.length === 1) return `at ${named(axis, to)}`;
  const span = `${counted(axis, suspects.length)} between ${shortName(from)} and ${shortName(to)}`;
  return findingOf(change, "drift") ? `over ${span}` : `at one of ${span}`;
}

function levelsOf(metric: string, change: DetectedChange): string {
  const step = findingOf(change, "step");
  if (!step || step.ratio === null) return "";
  const [low, high] = step.interval?.map((bound) => bound.toFixed(4)) ?? [];
  const span = `, from ${formatAmount(step.levels.from, metric, step.unit)} to ${formatAmount(step.levels.to, metric, step.unit)}`;
  return low === high ? span : `${span} (a ratio of ${low} to ${high})`;
}

/** The search's summary, continued with what the drill-down found: "…; the cause is in ptxas". */
export function summaryWithCause({ summary, changes, diagnosis }: Conclusion): string {
  const continued = (clause: string) => sentence(`${summary.replace(/\.$/, "")}; ${clause}`);
  if (changes.length === 0 && diagnosis?.line) {
    const subject = diagnosis.kind === "hang" ? "it hangs" : "the fault is";
    return continued(`${subject} in ${diagnosis.kernel}, at ${diagnosis.file}:${diagnosis.line}`);
  }
  const [cause, ...otherCauses] = new Set(changes.map(causeOf));
  const subject = changes.length > 1 ? "each change" : changes[0]?.kind === "fix" ? "the fix" : "the cause";
  return cause && otherCauses.length === 0 ? continued(`${subject} is ${cause}`) : summary;
}

function causeOf(change: DetectedChange): string {
  const components = findingOf(change, "components")?.components;
  if (components) return `in ${listed(components).replace(/^(headers|runtime)$/, "the $1")}`;

  const commit = findingOf(change, "commit")?.hash;
  const moves = movesOf(change);
  const lines = findingOf(change, "hunks");
  const places =
    lines?.minimal && lines.hunks.length <= MAX_PLACES
      ? lines.hunks.map((hunk) =>
          movesSubmodule(hunk) ? `the submodule ${hunk.file}` : `${hunk.file}:${hunk.startLine}`,
        )
      : [];
  const parts = [
    moves.length > 0 && change.sides.to.locked && !commit && "both that and",
    moves.length > 0 && `the move to ${listed(moves)}${commit ? " together with" : ""}`,
    commit && commit !== change.to && `commit ${shortName(commit)}${places.length > 0 ? "," : ""}`,
    places.length > 0 && `at ${listed(places)}`,
  ];
  return parts.filter(Boolean).join(" ");
}

/** Git shows the commit of a submodule as the only line of a file. */
function movesSubmodule({ diff }: Hunk): boolean {
  return /^[-+]Subproject commit [0-9a-f]{40}/m.test(diff);
}

/** The other packages whose new versions the change needs: "numpy 2.0.2". */
function movesOf(change: DetectedChange): string[] {
  const causes = (findingOf(change, "dependencies")?.dependencies ?? []).filter(({ cause }) => cause);
  // Between lockfiles, the summary has named the first already, and one that was only tied to it may have stayed old.
  const { locked } = change.sides.to;
  const needed = locked
    ? causes.slice(1).filter(({ name, from }) => locked[name]?.split("=")[0] !== from)
    : causes;
  const moves = needed.map(({ name, to }) =>
    to === null ? `no ${withoutEcosystem(name)}` : `${withoutEcosystem(name)} ${to}`,
  );
  return moves.length > MAX_STEPS ? [...moves.slice(0, MAX_STEPS), "more"] : moves;
}
