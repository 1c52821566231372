// A culprit may have been reverted while another commit brought the failure back. The diffs show where to look.
import type { Hunk } from "@cubisect/model";
import type { SearchRange } from "../driver/range.ts";

/** A later commit that changed a culprit's lines again. */
export interface Rewrite {
  position: number;
  /** It put back what the culprit had removed, or only removed what the culprit had added. */
  undoes: boolean;
}

/** How many of a culprit's files are followed, through how many commits each, and how many rewrites are tested. */
const MOST = { files: 8, commits: 64, rewrites: 4 };
/** A file with this few later commits is followed to the end, even once the culprit's lines are gone. */
const FEW_COMMITS = 8;

/** The commits up to the new end that undid some of the change between two commits, or removed its last lines. */
export async function rewritesOf(range: SearchRange, from: number, to: number): Promise<Rewrite[]> {
  const { axis, scope, grouping } = range;
  const { lab } = range.investigation;
  const { repo } = scope.pins;
  if (axis.kind !== "commit" || repo === undefined || to === range.newEnd) return [];
  const diff = (older: number, newer: number) => lab.hunks(repo, range.idOf(older), range.idOf(newer));
  const hunks = await diff(from, to);
  const all = [...new Set(hunks.map(({ file }) => file))];
  const read = all.filter((file) => grouping.isRead(file));
  const [after, upTo] = [grouping.history.descendants(to), grouping.history.ancestors(range.newEnd)];

  const rewrites: Rewrite[] = [];
  for (const file of (read.length > 0 ? read : all).slice(0, MOST.files)) {
    const own = linesOf(hunks, file);
    const alike = await lab.alike(axis, scope.pins, { files: [file], names: [] });
    // A merge that takes the file from a branch without the culprit has changed it too.
    const touching = [...alike.keys()].filter(
      (at) => at !== to && after[at] && upTo[at] && (alike[at] === at || !after[alike[at] ?? at]),
    );
    let left = own.added;
    for (const position of touching.slice(0, MOST.commits)) {
      const parent = grouping.history.firstParentOf(position, (at) => after[at] === 1) ?? to;
      const later = linesOf(await diff(parent, position), file);
      const kept = left.filter((line) => !later.removed.includes(line));
      const hasRemoved = kept.length < left.length;
      const undoes =
        own.removed.some((line) => later.added.includes(line)) || (hasRemoved && later.added.length === 0);
      // A change that only moves lines, or is not of text, cannot be followed. Any edit at its place may have undone it.
      const hasNoLines = own.added.length + own.removed.length === 0;
      const isNear = own.shown.length === 0 || own.shown.some((line) => later.shown.includes(line));
      const isGone = hasNoLines ? isNear : hasRemoved && kept.length === 0;
      if (undoes || isGone) rewrites.push({ position, undoes });
      if (isGone && touching.length > FEW_COMMITS) break;
      left = kept;
    }
  }
  return rewrites.sort((a, b) => Number(b.undoes) - Number(a.undoes)).slice(0, MOST.rewrites);
}

/** The lines with a word that a diff adds to a file and removes from it. `shown` also has moved lines and the context. */
function linesOf(hunks: Hunk[], file: string): Record<"added" | "removed" | "shown", string[]> {
  const lines = hunks.filter((hunk) => hunk.file === file).flatMap(({ diff }) => diff.split("\n"));
  const marked = (mark: string) =>
    lines.filter((line) => line.startsWith(mark) && /\w/.test(line)).map((line) => line.slice(1).trim());
  const [added, removed] = [marked("+"), marked("-")];
  return {
    added: added.filter((line) => !removed.includes(line)),
    removed: removed.filter((line) => !added.includes(line)),
    shown: [...added, ...removed, ...marked(" ")],
  };
}
