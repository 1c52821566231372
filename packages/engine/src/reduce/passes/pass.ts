import type { SyntaxNode } from "@cubisect/syntax";
import { overlap } from "../anchor.ts";
import type { Anchor, Draft } from "../draft.ts";
import type { Text } from "../text.ts";
import type { Grammar } from "./grammars/grammar.ts";

export interface Source extends Text {
  file: string;
  /** Absent for a file that has no grammar. */
  syntax?: { root: SyntaxNode; grammar: Grammar };
}

export type ParsedSource = Required<Source>;

/** What a pass is shown of a draft. */
export interface PassInput {
  draft: Draft;
  /** The files whose text may be edited. */
  sources: Source[];
  /** The files that may not be deleted. */
  fixed: ReadonlySet<string>;
  /** Names that are known to be needed, though the syntax tree may show no use of them. */
  needed?: ReadonlySet<string>;
  /** Whether the program is run, and so needs its `main`. */
  isRun: boolean;
}

export function isParsed(source: Source): source is ParsedSource {
  return source.syntax !== undefined;
}

/** Names a place in a way that edits elsewhere do not change. */
export function placeId({ file, origins }: Source, at: number): string {
  return `${file}:${origins[at]}`;
}

export function holdsAnchor({ file, origins }: Source, { start, end }: SyntaxNode, anchor?: Anchor): boolean {
  const [first = 0, last = 0] = [origins[start], origins[end - 1]];
  return anchor !== undefined && overlap({ file, first, last }, anchor);
}

/** The risk for each of `count` edits, if about `needed` of them cannot be made. */
export function sharedRisk(needed: number, count: number): number {
  return Math.min(0.35, needed / count);
}
