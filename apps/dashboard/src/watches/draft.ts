import type { Draft } from "../submit/draft.ts";

/** What a report implies, less what a watch cannot have. Of a range, the new end stays. */
export function forWatch({ readings: _, lockfiles: __, ...draft }: Draft): Draft {
  const newEnd = (range: string) => range.replace(/.*(?:(?<!\/)\.\.(?!\/)|,)/, "");
  const pinned = (spec: string, separator: string) => {
    const at = spec.lastIndexOf(separator) + 1;
    return at > 0 ? (spec.slice(0, at) + newEnd(spec.slice(at))).replace(/@$/, "") : spec;
  };
  const { toolkit, commits, image } = draft;
  return {
    ...draft,
    toolkit: toolkit && newEnd(toolkit),
    commits: commits && newEnd(commits),
    image: image && pinned(image, ":"),
    package: draft.package?.map((spec) => pinned(spec, "@")),
    outputChanges: false,
  };
}
