import type { SyntaxNode } from "@cubisect/syntax";
import { climb, eachAlone, fieldOf, type Grammar, partsOf, words } from "./grammar.ts";

/** This grammar has no node for a block: statements are the children of whatever holds them, beside its head. */
const WITH_BODY = words(
  `if_statement for_statement while_statement let_statement try_statement compound_statement`,
);
const BLOCKS = [
  ...WITH_BODY,
  ...words(`source_file module_definition function_definition macro_definition struct_definition quote_statement
    do_clause else_clause elseif_clause catch_clause finally_clause`),
];
const HEADS = /^(signature|type_head|argument_list)$|_binding$|_clause$/;
/** What lies between a name that is defined and its definition, as in `f(x::Int)::Int where T`. */
const WRAPPERS = words(
  "call_expression typed_expression where_expression parametrized_type_expression binary_expression",
);

function statementsOf(node: SyntaxNode): SyntaxNode[] {
  if (!BLOCKS.includes(node.type)) return [];
  return partsOf(node).filter(({ field, type }) => !field && !HEADS.test(type));
}

function roleOf(leaf: SyntaxNode): ReturnType<Grammar["roleOf"]> {
  if (leaf.type !== "identifier") return undefined;
  if (leaf.field === "name") return "binds";
  if (leaf.parent?.type === "field_expression" && !leaf.field) return "qualified";
  const leads = (parent: SyntaxNode, child: SyntaxNode) => parent.start === child.start;
  const defines = (node: SyntaxNode) => {
    const { parent, start } = climb(
      node,
      (outer, child) => WRAPPERS.includes(outer.type) && leads(outer, child),
    );
    return parent?.start === start && /^(assignment|signature|type_head)$/.test(parent.type);
  };
  if (defines(leaf) || (leaf.parent?.type === "open_tuple" && defines(leaf.parent))) return "declares";
  const name = climb(
    leaf,
    (outer, child) => /^typed_|^named_argument$/.test(outer.type) && leads(outer, child),
  );
  const list = name.parent;
  if (list?.type.endsWith("_binding") && leads(list, name)) return "binds";
  if (list?.type !== "argument_list" || !list.parent) return "uses";
  if (list.parent.type === "do_clause" || defines(list.parent)) return "binds";
  return name.type === "named_argument" ? "qualified" : "uses";
}

function standInsOf(node: SyntaxNode): SyntaxNode[][] {
  const { type } = node;
  if (WITH_BODY.includes(type)) return [node, ...fieldOf(node, "alternative")].map(statementsOf);
  const inList = (list: string) => partsOf(node).flatMap((part) => (part.type === list ? partsOf(part) : []));
  if (type === "macrocall_expression") {
    const given = inList("macro_argument_list");
    // An inner macro takes all that follows it, though the grammar may end it sooner.
    const inner = given.findIndex((part) => part.type === "macrocall_expression");
    if (inner >= 0) return [given.slice(inner)];
    // An assignment there is one of the macro's options.
    return eachAlone(given.slice(-1).filter((last) => last.type !== "assignment"));
  }
  if (type === "call_expression") return eachAlone(inList("argument_list"));
  const isOperation = /^(binary|unary|ternary|parenthesized)_expression$/.test(type);
  return isOperation ? eachAlone(partsOf(node)) : [];
}

export const julia: Grammar = {
  statementsOf,
  groups: ["module_definition"],
  imports: words("using_statement import_statement"),
  roleOf,
  standInsOf,
  aroundStatements: BLOCKS,
  optional: words("else_clause elseif_clause finally_clause"),
  lists: words("using_statement vector_expression tuple_expression"),
  values: words("binary_expression call_expression index_expression ternary_expression"),
  literals: ["0"],
  functions: ["function_definition"],
  isInterpreted: true,
};
