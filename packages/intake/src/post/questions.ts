import type { Language } from "@cubisect/model";
import { asCandidate, compareVersions, rangeOf, type VersionChange, type Versions } from "./axis.ts";
import type { Claim } from "./claims.ts";
import { lostAngles } from "./outline.ts";
import type { Snippet } from "./snippets.ts";

/** What to ask where a post has no program that can run. */
export function questionAboutCode(snippets: Snippet[]): string {
  if (snippets.some(lostAngles)) {
    return "A complete program is missing: the page dropped what stood between < and > in the code. Copy it from the post's source.";
  }
  const has = snippets.length > 0 ? "only a fragment of code" : "no code";
  return `A complete program is missing: the post has ${has}. Add one that runs by itself.`;
}

/** What to ask where a post names several versions of one thing, and leaves open what some of them do. */
export function questionAboutRange(of: string, claims: Claim[]): string | undefined {
  const own = claims.filter((claim) => claim.of === of);
  const named = own.map(({ version }) => version).sort(compareVersions);
  const [old, newer] = [named[0], named.at(-1)];
  if (!old || !newer || compareVersions(old, newer) === 0 || own.every(({ polarity }) => polarity))
    return undefined;
  const option = optionFor(of, rangeOf({ of, works: old, fails: newer }));
  return `It is not clear which version worked: the post names ${old} and ${newer}. To bisect between them, give ${option}.`;
}

/** What to ask where a post reports changes in several things. */
export function questionAboutChanges(changes: VersionChange[]): string {
  const options = changes.map((change) => optionFor(change.of, rangeOf(change)));
  return `The post reports more than one change. Say which to bisect: ${options.join(" or ")}.`;
}

/** What to ask where a post does not give both a version that works and one that fails. */
export function questionAboutVersions(known: Versions | undefined, language?: Language): string {
  if (!known) {
    return language === "fortran"
      ? "A version that worked is missing. Give the folders of two installed HPC SDKs as --toolkit OLD,NEW."
      : "A version that worked is missing. Give --toolkit OLD..NEW, --package NAME@OLD..NEW, or --repo with --commits.";
  }
  const { of, works, fails } = known;
  const option = (old: string, newer: string) =>
    optionFor(of, `${asCandidate(of, old)}..${asCandidate(of, newer)}`);
  if (works) return `A version that fails is missing. Give ${option(works, "NEW")}.`;
  if (fails) {
    return `A version that worked is missing. Give ${option("OLD", fails)}, or ${option("", fails)} to search for one.`;
  }
  return `A version that worked is missing, and one that fails. Give ${option("OLD", "NEW")}.`;
}

function optionFor(of: string, range: string): string {
  return of === "toolkit" ? `--toolkit ${range}` : `--package ${of}@${range}`;
}
