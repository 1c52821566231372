import { greatest, group, least } from "d3-array";
import type { Anchor, Edit } from "../draft.ts";
import { type Cut, deletion } from "../text.ts";
import { dependencies, reachable } from "./names.ts";
import { type Statement, statementsIn } from "./outline.ts";
import { isParsed, type PassInput, placeId, sharedRisk } from "./pass.ts";

/** About how many statements of each kind a failure needs, beyond those that these in turn need. */
const NEEDED = { reachable: 2, unreachable: 0.2, comment: 0.01, imports: 1.5 };
const ANCHOR_RISK = 0.9;

/** Deletes declarations and statements at any depth, each with those that use what it declares. */
export function statements({ draft: { anchor }, sources, isRun }: PassInput): Edit[] {
  const all = sources.filter(isParsed).flatMap(statementsIn);
  const reached = reachable(all);
  const hasStart = all.some((one) => reached.has(one) && one.declares.size > 0);
  const kindOf = (one: Statement) => {
    if (isComment(one)) return "comment";
    return reached.has(one) || !hasStart ? "reachable" : "unreachable";
  };
  // The outer ones come first, so that they go whole, and of those the later, which use the earlier.
  const deletable = all.filter((one) => one.parent && !isImport(one) && !isKept(one)).reverse();
  deletable.sort((a, b) => a.depth - b.depth);
  const kinds = group(deletable, kindOf);
  const anchored = anchor && deletable.findLast((one) => !isComment(one) && holds(one, anchor));

  const edits = new Map<Statement, Edit>();
  for (const one of deletable) {
    const kind = kindOf(one);
    const isVital = one === anchored || (isRun && one.declares.has("main"));
    edits.set(
      one,
      editOf(one, isVital ? ANCHOR_RISK : sharedRisk(NEEDED[kind], kinds.get(kind)?.length ?? 1)),
    );
  }
  const link = (from: Statement | undefined, to: Statement) => {
    const edit = edits.get(to);
    if (from && edit) edits.get(from)?.brings.push(edit);
  };
  for (const one of deletable) link(one.parent, one);
  for (const [declaration, user] of dependencies(all)) link(declaration, user);
  fillBlocks(edits);
  return [...edits.values()];
}

/** Deletes includes. They come after the statements, any of which may need them. */
export function imports({ sources }: PassInput): Edit[] {
  const found = sources.filter(isParsed).flatMap(statementsIn).filter(isImport);
  return found.map((one) => editOf(one, sharedRisk(NEEDED.imports, found.length)));
}

function editOf(statement: Statement, risk: number): Edit {
  const { source, node } = statement;
  return {
    id: placeId(source, node.start),
    change: { file: source.file, cuts: [cutOf(statement)] },
    risk,
    brings: [],
  };
}

/** In some grammars, the semicolon that ends a statement is no part of it. */
function cutOf({ source: { text }, node: { start, end } }: Statement): Cut {
  const semicolon = /[ \t]*;(?!;)/y;
  semicolon.lastIndex = end;
  return deletion(text, start, semicolon.test(text) ? semicolon.lastIndex : end);
}

function fillBlocks(edits: Map<Statement, Edit>): void {
  const fillerOf = ({ source, node }: Statement) => {
    const { filler } = source.syntax.grammar;
    return node.parent && filler?.blocks.includes(node.parent.type) ? filler.text : undefined;
  };
  const filled = [...edits.keys()].filter((one) => fillerOf(one) && !isComment(one));
  for (const members of group(filled, ({ node }) => node.parent).values()) {
    const [first, last] = [
      least(members, ({ node }) => node.start),
      greatest(members, ({ node }) => node.start),
    ];
    if (!first || !last) continue;
    const { end } = cutOf(last);
    const cut = {
      start: first.node.start,
      end,
      text: fillerOf(first) + last.source.text.slice(last.node.end, end),
    };
    const block = { edits: members.flatMap((one) => edits.get(one) ?? []), cut };
    for (const edit of block.edits) edit.block = block;
  }
}

function isComment({ node }: Statement): boolean {
  return node.type.endsWith("comment");
}

function isImport({ source, node }: Statement): boolean {
  return source.syntax.grammar.imports.includes(node.type);
}

/** The line that names a script's interpreter, and a filler that is all of its block. */
function isKept({ source, node, parent }: Statement): boolean {
  if (node.start === 0 && source.text.startsWith("#!")) return true;
  const isAlone = () =>
    !parent?.children.some((other) => other.node !== node && other.node.parent === node.parent);
  const filler = source.syntax.grammar.filler?.text;
  return node.end - node.start === filler?.length && source.text.startsWith(filler, node.start) && isAlone();
}

function holds({ source: { file, origins }, node }: Statement, anchor: Anchor): boolean {
  const [first = 0, last = 0] = [origins[node.start], origins[node.end - 1]];
  return file === anchor.file && first <= anchor.last && last >= anchor.first;
}
