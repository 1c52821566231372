import type { SyntaxNode } from "@cubisect/syntax";
import { eachAlone, fieldOf, type Grammar, partsOf, words } from "./grammar.ts";

const BLOCKS = words("compound_statement do_group if_statement else_clause subshell case_item");

function statementsOf(node: SyntaxNode): SyntaxNode[] {
  if (node.type !== "program" && !BLOCKS.includes(node.type)) return [];
  return partsOf(node).filter(({ field, type }) => !field && !type.endsWith("_clause"));
}

/** A variable that is not set is empty, so a use of one does not depend on its assignment. */
function roleOf({ type, field, parent }: SyntaxNode): ReturnType<Grammar["roleOf"]> {
  if (type !== "variable_name" && type !== "word") return undefined;
  if (field === "name") return "declares";
  return parent?.type === "command_name" ? "uses" : "qualified";
}

function standInsOf(node: SyntaxNode): SyntaxNode[][] {
  const { type, field } = node;
  if (type === "for_statement" || type === "while_statement") return fieldOf(node, "body").map(statementsOf);
  if (type === "list" || type === "pipeline") return eachAlone(partsOf(node));
  if (type === "redirected_statement") return eachAlone(fieldOf(node, "body"));
  if (field || !/^(if_statement|subshell|compound_statement)$/.test(type)) return [];
  return [node, ...partsOf(node).filter((part) => part.type === "else_clause")].map(statementsOf);
}

export const shell: Grammar = {
  statementsOf,
  filler: { text: ":", blocks: BLOCKS },
  groups: [],
  imports: [],
  roleOf,
  standInsOf,
  aroundStatements: [],
  optional: words("else_clause elif_clause case_item"),
  lists: [],
  values: words("command_substitution arithmetic_expansion"),
  literals: ["0"],
  functions: ["function_definition"],
  isInterpreted: true,
};
