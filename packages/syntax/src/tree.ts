import type { TreeCursor } from "web-tree-sitter";

/** A node of tree-sitter's, as plain data that nobody has to free. */
export interface SyntaxNode {
  /** The grammar's name for it, such as `function_definition`, or for punctuation its text. */
  type: string;
  /** False for keywords and punctuation. */
  isNamed: boolean;
  /** Text that the grammar could not place, or a token that the parser had to assume. */
  isError: boolean;
  /** Its role in its parent, such as `body`. */
  field?: string;
  /** Indexes of the parsed string. */
  start: number;
  end: number;
  parent?: SyntaxNode;
  children: SyntaxNode[];
}

/** Copies the tree under a cursor. It does not recurse, so no nesting can overflow the stack. */
export function copyTree(cursor: TreeCursor): SyntaxNode {
  const copy = (parent?: SyntaxNode): SyntaxNode => {
    const type = cursor.nodeType;
    const node = {
      type,
      isNamed: cursor.nodeIsNamed,
      isError: type === "ERROR" || cursor.nodeIsMissing,
      field: cursor.currentFieldName ?? undefined,
      start: cursor.startIndex,
      end: cursor.endIndex,
      parent,
      children: [],
    };
    parent?.children.push(node);
    return node;
  };
  for (let node = copy(); ; ) {
    if (cursor.gotoFirstChild()) {
      node = copy(node);
      continue;
    }
    while (!cursor.gotoNextSibling()) {
      if (!node.parent) return node;
      cursor.gotoParent();
      node = node.parent;
    }
    node = copy(node.parent);
  }
}

/** A node and all that is in it, in the order of the text. */
export function* descendants(root: SyntaxNode): Generator<SyntaxNode> {
  const stack = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    yield node;
    for (const child of node.children.toReversed()) stack.push(child);
  }
}
