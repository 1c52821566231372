export { type Parse, parserFor } from "./parser.ts";
export { descendants, type SyntaxNode } from "./tree.ts";
