import { type Inspection, type ReadOptions, required } from "@cubisect/model";
import { commitRanges, commitsOf, onlyRepositoryIn } from "./commits.ts";
import type { Mention } from "./mentions.ts";
import { type Context, isGeneral, isGuessed, mayHave, ownersOf, withExtras } from "./packages.ts";
import { asCandidate, pinsOf } from "./pins.ts";
import { distinct, type Named, type Span, spansOf } from "./ranges.ts";

export interface VersionsRead extends Pick<Inspection, "versions" | "missing" | "notes"> {
  /** Each is a range with its pins. The likeliest comes first. */
  ranges: ReadOptions[];
}

/** Something that has versions, with those that the post names. */
interface Subject {
  of: string;
  named: Named[];
  /** How plainly the post is about a change in it. */
  weight: number;
}

type PinsFor = (axis: string | undefined) => ReadOptions;

const MAX_RANGES = 6;
/** The weights of a subject: one version is said to work and another to fail, two are named, or one is judged. */
const [CONTRASTED, PAIRED, JUDGED] = [3, 2, 1];
/** conda-forge has no older toolkit. */
const ALL_TOOLKITS = "12..";

/** The ranges that a post's versions and commits suggest. `ownRepo` is the repository whose issue it is. */
export function readVersions(
  mentions: Mention[],
  sentences: string[],
  context: Context,
  ownRepo?: string,
): VersionsRead {
  const subjects = subjectsOf(mentions, context);
  const versionOf = (id: string) =>
    (id === "toolkit" ? context.setup.toolkit : context.setup.packages[id]) ??
    subjects.find(({ of }) => of === id)?.named.at(-1)?.version;
  const pinsFor: PinsFor = (axis) => pinsOf(context, versionOf, axis);
  const [main, ...others] = subjects;
  const releases: VersionsRead = main
    ? readReleases(main, others, mentions, context, pinsFor)
    : { ranges: [pinsFor(undefined)], missing: [questionFor(context)], notes: [] };

  // Releases install far more easily than commits build, and a search of releases goes on to their commits.
  const commits = commitsOf(sentences);
  const { works, fails } = (main?.of !== "toolkit" && releases.versions) || {};
  const hasPair = main && (commits.length < 2 ? main.weight >= PAIRED : main.weight === CONTRASTED);
  const walksBack = commits.length === 1 && fails && commits[0]?.hint !== "works";
  if (commits.length === 0 || hasPair || walksBack) return releases;

  const repo = commits.find((commit) => commit.repo)?.repo ?? ownRepo ?? onlyRepositoryIn(sentences);
  const ranges = commitRanges(commits, { works, fails }).map((range) => ({
    ...pinsFor("commit"),
    ...(repo && { repo }),
    commits: range,
  }));
  if (repo) return { ranges, missing: [], notes: [`The post's commits were taken to be those of ${repo}.`] };
  const question = `The post does not say which repository has the commits ${ranges[0]?.commits}. Give it as --repo.`;
  return { ranges, missing: [question], notes: [] };
}

function readReleases(
  main: Subject,
  others: Subject[],
  mentions: Mention[],
  context: Context,
  pinsFor: PinsFor,
): VersionsRead {
  const [span = {}, ...laterSpans] = spansOf(main.named);
  const ends = [span.old, span.new].filter((end) => end !== undefined);
  // Something else with a single version is a suspect only where the main subject has no pair.
  const suspects = others.filter(
    ({ named, weight }) => named.length > 1 || (ends.length < 2 && weight > 0 && named[0]?.hint !== "works"),
  );
  // Versions with no name may be those of another package, if the sources say that it has them.
  const isBare =
    ends.length > 0 &&
    mentions.every((one) => one.isBare || one.of !== main.of || !ends.includes(one.version));
  const rivals = ownersOf(context).filter(
    (id) => isBare && id !== main.of && !isGuessed(id, context) && ends.every((end) => mayHave(id, end)),
  );
  const all = [
    { of: main.of, span },
    ...suspects.map(({ of, named }) => ({ of, span: required(spansOf(named)[0], "A range") })),
    ...rivals.slice(0, 2).map((of) => ({ of, span })),
    ...laterSpans.map((later) => ({ of: main.of, span: later })),
  ].map((one) => withRange(pinsFor(one.of), one.of, one.span));
  const distinctRanges = new Map(all.map((options) => [JSON.stringify(options), options]));
  const [works, fails] = span.isFix ? [span.new, span.old] : [span.old, span.new];
  return {
    versions: { of: main.of, works, fails },
    ranges: [...distinctRanges.values()].slice(0, MAX_RANGES),
    missing: [],
    notes: notesOn(main, span, isBare ? ends[0] : undefined),
  };
}

/** The things whose versions could be bisected, likeliest first. */
function subjectsOf(mentions: Mention[], context: Context): Subject[] {
  if (context.language === "fortran") return [];
  const owners = ownersOf(context);
  const [likeliest] = owners;
  const inProse = mentions.filter(({ place }) => place === "prose").map(({ of }) => of);
  return [...new Set([...owners, ...inProse])]
    .map((of) => {
      const named = distinct(mentions.filter((mention) => mention.of === of));
      // A toolkit or an interpreter is named in most reports, and is seldom what they are about.
      const isBackground = of !== likeliest && (of === "toolkit" || isGeneral(of));
      const isOnlyInUse = isBackground && of === "toolkit" && named.length < 2;
      return { of, named, weight: (isOnlyInUse ? 0 : weightOf(named)) - (isBackground ? 0.6 : 0) };
    })
    .filter(
      ({ of, named }) =>
        named.length > 0 ||
        (of === likeliest && !isGuessed(of, context) && (of !== "toolkit" || context.language === "cuda")),
    )
    .sort((a, b) => b.weight - a.weight);
}

function weightOf(named: Named[]): number {
  const hints = new Set(named.map(({ hint }) => hint));
  if (hints.has("works") && hints.has("fails")) return CONTRASTED;
  if (named.length > 1) return PAIRED + (hints.has("works") ? 0.5 : 0);
  return hints.has("works") ? JUDGED + 0.5 : hints.has("fails") ? JUDGED : 0;
}

/** The first package of a bisection with no range is walked back from its newest release. */
function withRange(pins: ReadOptions, of: string, span: Span): ReadOptions {
  const range = [span.old, span.new].map((end) => (end ? asCandidate(of, end) : "")).join("..");
  if (of === "toolkit") return { ...pins, toolkit: range === ".." ? ALL_TOOLKITS : range };
  return {
    ...pins,
    package: [range === ".." ? withExtras(of) : `${withExtras(of)}@${range}`, ...(pins.package ?? [])],
  };
}

function notesOn({ of }: Subject, span: Span, bare?: string): string[] {
  const name = of === "toolkit" ? "the toolkit" : of;
  return [
    bare && `The post does not say what ${bare} is a version of. It was taken to be ${name}.`,
    !span.old && !span.new && `The post names no version of ${name}, so all of its releases are searched.`,
    !span.old &&
      span.new &&
      `The post names no version that worked, so the search walks back from ${span.new}.`,
    span.old &&
      !span.new &&
      `The post names no version that fails, so the search goes from ${span.old} to the newest.`,
  ].filter((note) => typeof note === "string");
}

function questionFor({ language }: Context): string {
  return language === "fortran"
    ? "A version that worked is missing. Give the folders of two installed HPC SDKs as --toolkit OLD,NEW."
    : "The post names nothing that has versions. Give --toolkit OLD..NEW, --package NAME@OLD..NEW, or --repo with --commits.";
}
