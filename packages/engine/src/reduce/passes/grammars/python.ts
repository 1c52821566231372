import type { SyntaxNode } from "@cubisect/syntax";
import { climb, eachAlone, fieldOf, type Grammar, partsOf, words } from "./grammar.ts";

const PATTERNS = words("pattern_list tuple_pattern list_pattern list_splat_pattern dictionary_splat_pattern");
const PARAMETERS = /^(lambda_)?parameters$|^typed_parameter$|^as_pattern_target$/;

function statementsOf(node: SyntaxNode): SyntaxNode[] {
  return node.type === "module" || node.type === "block" ? partsOf(node) : [];
}

function roleOf(leaf: SyntaxNode): ReturnType<Grammar["roleOf"]> {
  if (leaf.type !== "identifier") return undefined;
  const { parent, field } = climb(leaf, ({ type }) => PATTERNS.includes(type) || type === "dotted_name");
  const around = parent?.type ?? "";
  if (/^import_/.test(around))
    return field === "name" && leaf.start === leaf.parent?.start ? "declares" : "qualified";
  if (around === "aliased_import") return field === "alias" ? "declares" : "qualified";
  if (field === "attribute" || (field === "name" && around === "keyword_argument")) return "qualified";
  if (field === "name") return /_definition$/.test(around) ? "declares" : "binds";
  if (field === "left" && around === "assignment") return "declares";
  return PARAMETERS.test(around) || (field === "left" && around.startsWith("for_")) ? "binds" : "uses";
}

function standInsOf(node: SyntaxNode): SyntaxNode[][] {
  if (/^(if|for|while|with|try)_statement$/.test(node.type)) {
    const bodies = [node, ...fieldOf(node, "alternative")].flatMap((part) =>
      fieldOf(part, "body", "consequence"),
    );
    return bodies.map(statementsOf);
  }
  if (node.type === "call") return eachAlone(fieldOf(node, "arguments").flatMap(partsOf));
  if (node.type === "assignment") return eachAlone(fieldOf(node, "right"));
  if (node.type === "return_statement") return eachAlone(partsOf(node));
  if (node.type === "dictionary") return eachAlone(partsOf(node).flatMap((pair) => fieldOf(pair, "value")));
  const isOperation = /_operator$|^(list|tuple)$|^(parenthesized|conditional)_expression$/.test(node.type);
  return isOperation ? eachAlone(partsOf(node)) : [];
}

export const python: Grammar = {
  statementsOf,
  filler: { text: "pass", blocks: ["block"] },
  groups: [],
  imports: [],
  roleOf,
  standInsOf,
  aroundStatements: ["expression_statement"],
  optional: words("else_clause elif_clause finally_clause decorator"),
  lists: words("argument_list list tuple set dictionary import_statement import_from_statement"),
  values: words("binary_operator call subscript conditional_expression list_comprehension"),
  literals: ["0", "[]"],
  functions: ["function_definition"],
  isInterpreted: true,
};
