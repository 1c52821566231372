import { descendants, type SyntaxNode } from "@cubisect/syntax";
import { range } from "d3-array";
import type { Anchor, Edit } from "../draft.ts";
import { type Cut, deletion, endOfLine } from "../text.ts";
import { type Grammar, partsOf } from "./grammars/grammar.ts";
import { holdsAnchor, isParsed, type ParsedSource, type PassInput, placeId, sharedRisk } from "./pass.ts";

/** By now most of what is left is needed. */
const NEEDED = 12;
/** An edit that saves fewer characters is not worth a trial. */
const LEAST_SAVING = 4;
/** A longer list is halved before it loses single items. */
const SHORT_LIST = 4;
/** In a script, a long list that can lose neither half is also cut in this many parts. */
const MOST_PARTS = 12;

/** Simplifies what is within statements: a loop becomes its body, an expression an operand or 0, a list shorter. */
export function expressions({ sources, draft }: PassInput): Edit[] {
  const found = sources.filter(isParsed).flatMap((source) =>
    [...descendants(source.syntax.root)].flatMap((node) =>
      simplifications(source, node, draft.anchor).flatMap((cuts, index) => {
        const saving = cuts.reduce((sum, { start, end, text = "" }) => sum + end - start - text.length, 0);
        // The length is part of it, so that an edit is tried again once its node has changed, or in a script, moved.
        const around = source.syntax.grammar.isInterpreted && node.parent?.type;
        const rivalry = `${placeId(source, node.start)} ${node.type} ${node.end - node.start} ${around}`;
        const edit = { id: `${rivalry} ${index}`, change: { file: source.file, cuts }, rivalry, brings: [] };
        return saving >= LEAST_SAVING ? { edit, saving } : [];
      }),
    ),
  );
  const risk = sharedRisk(NEEDED, found.length);
  return found.sort((a, b) => b.saving - a.saving).map(({ edit }) => ({ ...edit, risk }));
}

function simplifications(source: ParsedSource, node: SyntaxNode, anchor?: Anchor): Cut[][] {
  const {
    text,
    syntax: { grammar },
  } = source;
  const { type, start, end } = node;
  // A loop that never ends may still build, but it makes a poor report.
  if (node.field === "condition" && /^(for|while|do)_/.test(node.parent?.type ?? "")) return [];
  if (grammar.optional.includes(type)) return [[deletion(text, start, end)]];
  const keeping = (parts: SyntaxNode[]) => {
    const [first, last] = [parts[0], parts.at(-1)];
    return first && last ? [hoisting(text, node, first.start, last.end)] : [];
  };
  const standIns = grammar.standInsOf(node);
  if (grammar.lists.includes(type))
    return [...shortenings(node, grammar), ...(isStatement(node, grammar) ? standIns.flatMap(keeping) : [])];
  if (!grammar.values.includes(type)) return standIns.flatMap(keeping);
  if (isOperand(node, grammar))
    return [...grammar.literals.map((text) => [{ start, end, text }]), ...standIns.flatMap(keeping)];
  // A call that is a whole statement is needed for what it does, unless the failure is in one of its arguments.
  const mayFail = (part: SyntaxNode) =>
    partsOf(part).length > 0 && (grammar.isInterpreted || holdsAnchor(source, part, anchor));
  return isStatement(node, grammar) ? standIns.filter((parts) => parts.some(mayFail)).flatMap(keeping) : [];
}

/** False for a whole statement, and for what is called, indexed, assigned or declared. */
function isOperand(node: SyntaxNode, grammar: Grammar): boolean {
  const { parent, field, start } = node;
  if (!parent || field === "function" || isStatement(node, grammar)) return false;
  if (parent.start === start && /assignment|^field_|attribute|subscript|index/.test(parent.type))
    return false;
  let leaf = node;
  while (leaf.children[0]) leaf = leaf.children[0];
  return grammar.roleOf(leaf) !== "declares";
}

function isStatement({ parent, field }: SyntaxNode, grammar: Grammar): boolean {
  return parent !== undefined && !field && grammar.aroundStatements.includes(parent.type);
}

/** Keeps only a stretch of a node, and moves its further lines left by as much as its first. */
export function hoisting(text: string, { start, end }: SyntaxNode, from: number, to: number): Cut[] {
  const indentAt = (at: number) => text.slice(text.lastIndexOf("\n", at - 1) + 1, at + 1).search(/[^ \t]|$/);
  const [outer, inner] = [indentAt(start), indentAt(from)];
  const indents = inner > outer ? text.slice(from, to).matchAll(new RegExp(`\n[ \t]{${inner}}`, "g")) : [];
  return [
    { start, end: from },
    // Each level loses its own columns, so that nested blocks can be unwrapped together.
    ...[...indents].map(({ index }) => ({ start: from + index + 1 + outer, end: from + index + 1 + inner })),
    { start: endOfLine(text, to), end: endOfLine(text, end) },
  ];
}

function shortenings(list: SyntaxNode, { isInterpreted }: Grammar): Cut[][] {
  const items = partsOf(list).filter(({ field }) => field !== "module_name");
  // Only a list in brackets can be empty.
  if (items.length === 1 && !/^[([{]$/.test(list.children[0]?.type ?? "")) return [];
  const without = (first: number, last: number): Cut[][] => {
    const [before, from, to, after] = [items[first - 1], items[first], items[last], items[last + 1]];
    if (!from || !to) return [];
    return [
      [after ? { start: from.start, end: after.start } : { start: before?.end ?? from.start, end: to.end }],
    ];
  };
  if (items.length <= SHORT_LIST) return items.flatMap((_, at) => without(at, at));
  const half = items.length >> 1;
  const size = Math.ceil(items.length / MOST_PARTS);
  const parts = isInterpreted ? range(0, items.length, size) : [];
  return [
    ...without(half, items.length - 1),
    ...without(0, half - 1),
    ...parts.flatMap((first) => without(first, Math.min(first + size, items.length) - 1)),
  ];
}
