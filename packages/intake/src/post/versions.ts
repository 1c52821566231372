import type { ReadOptions } from "@cubisect/model";
import { installedOf, rangeOf, type VersionChange, type Versions, versionPairsOf } from "./axis.ts";
import { type Claim, claimsOf } from "./claims.ts";
import { pinsOf } from "./pins.ts";
import type { Clause } from "./polarity.ts";
import { questionAboutChanges, questionAboutRange, questionAboutVersions } from "./questions.ts";
import { type Context, packagesOf, subjectsOf } from "./subjects.ts";

export interface VersionsRead {
  versions?: Versions;
  /** The axis, and the pins. */
  options: ReadOptions;
  missing: string[];
  notes: string[];
}

/** The one change that a post reports, or the question that would settle it. */
export function readVersions(sentences: Clause[][], context: Context): VersionsRead {
  const claims = claimsOf(sentences, subjectsOf(context));
  const pairs = versionPairsOf(claims, context.setup);
  const changes = pairs.filter((pair): pair is VersionChange => Boolean(pair.works && pair.fails));
  const [change, another] = changes;
  const versions = another ? undefined : (change ?? partialVersions(pairs, context));
  const pins = pinsOf(context, pairs, versions?.of);
  if (!change || another) {
    const question = another
      ? questionAboutChanges(changes)
      : ((versions && questionAboutRange(versions.of, claims)) ??
        questionAboutVersions(versions, context.language));
    return { versions, options: pins, missing: [question], notes: [] };
  }
  const range = rangeOf(change);
  const axis =
    change.of === "toolkit"
      ? { toolkit: range }
      : { package: [`${change.of}@${range}`, ...(pins.package ?? [])] };
  return { versions, options: { ...pins, ...axis }, missing: [], notes: inferences(change, claims) };
}

/** With no change reported, what the post is most likely about and the one version of it that is known. */
function partialVersions(pairs: Versions[], context: Context): Versions | undefined {
  const of = context.language === "cuda" ? "toolkit" : packagesOf(context)[0];
  return (
    pairs.find(({ works }) => works) ??
    pairs.find((reading) => reading.of === of) ??
    (of ? { of, fails: installedOf(of, context.setup) } : undefined)
  );
}

/** Notes on the parts of the axis that were inferred, because the post does not state them. */
function inferences({ of, works, fails }: Versions, claims: Claim[]): string[] {
  const own = claims.filter((claim) => claim.of === of);
  const name = of === "toolkit" ? "the toolkit" : of;
  return [
    own.every(({ implied, version }) => implied || version !== works) &&
      `The post does not say what ${works} is a version of. It was taken to be ${name}.`,
    !own.some(({ polarity, seconds }) => polarity === "fails" || seconds) &&
      `The post does not say which version fails. The one in use, ${fails}, was taken.`,
  ].filter((note) => note !== false);
}
