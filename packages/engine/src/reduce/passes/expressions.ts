import { descendants, type SyntaxNode } from "@cubisect/syntax";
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

/** Simplifies what is within statements: a loop becomes its body, an expression an operand or 0, a list shorter. */
export function expressions({ sources, draft }: PassInput): Edit[] {
  const found = sources.filter(isParsed).flatMap((source) =>
    [...descendants(source.syntax.root)].flatMap((node) =>
      simplifications(source, node, draft.anchor).flatMap((cuts, index) => {
        const saving = cuts.reduce((sum, { start, end, text = "" }) => sum + end - start - text.length, 0);
        // The length is part of it, so that an edit is tried again once its node has changed.
        const rivalry = `${placeId(source, node.start)} ${node.type} ${node.end - node.start}`;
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
  if (grammar.lists.includes(type)) return shortenings(node);
  const keeping = (parts: SyntaxNode[]) => {
    const [first, last] = [parts[0], parts.at(-1)];
    return first && last ? [hoisting(text, node, first.start, last.end)] : [];
  };
  const standIns = grammar.standInsOf(node);
  if (!grammar.values.includes(type)) return standIns.flatMap(keeping);
  if (isOperand(node, grammar)) return [[{ start, end, text: "0" }], ...standIns.flatMap(keeping)];
  // A call that is a whole statement is needed for what it does, unless the failure is in one of its arguments.
  const mayFail = (part: SyntaxNode) => partsOf(part).length > 0 && holdsAnchor(source, part, anchor);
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
function hoisting(text: string, { start, end }: SyntaxNode, from: number, to: number): Cut[] {
  const columnOf = (at: number) => at - text.lastIndexOf("\n", at - 1) - 1;
  const shift = text.slice(start, from).includes("\n") ? columnOf(from) - columnOf(start) : 0;
  const indents = shift > 0 ? text.slice(from, to).matchAll(new RegExp(`\n[ \t]{${shift}}`, "g")) : [];
  return [
    { start, end: from },
    ...[...indents].map(({ index }) => ({ start: from + index + 1, end: from + index + 1 + shift })),
    { start: endOfLine(text, to), end: endOfLine(text, end) },
  ];
}

function shortenings(list: SyntaxNode): Cut[][] {
  const items = partsOf(list);
  // Only a list in brackets can be empty.
  if (items.length === 1 && items[0]?.end === list.end) return [];
  const without = (first: number, last: number): Cut[][] => {
    const [before, from, to, after] = [items[first - 1], items[first], items[last], items[last + 1]];
    if (!from || !to) return [];
    return [
      [after ? { start: from.start, end: after.start } : { start: before?.end ?? from.start, end: to.end }],
    ];
  };
  if (items.length <= SHORT_LIST) return items.flatMap((_, at) => without(at, at));
  const half = items.length >> 1;
  return [...without(half, items.length - 1), ...without(0, half - 1)];
}
