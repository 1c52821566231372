import { group } from "d3-array";
import type { Edit } from "../draft.ts";
import { hoisting } from "./expressions.ts";
import { type Statement, statementsIn } from "./outline.ts";
import { isParsed, type PassInput, placeId } from "./pass.ts";
import { cutOf } from "./statements.ts";

const RISK = 0.4;

/** A function that is called once, as `main` is, becomes its body, if that needs none of its parameters. */
export function calls({ sources }: PassInput): Edit[] {
  const scripts = sources.filter(isParsed).filter(({ syntax }) => syntax.grammar.functions.length > 0);
  return scripts.flatMap((source) => {
    const all = statementsIn(source);
    const users = group(
      all.flatMap((user) => [...user.uses].map((name) => ({ name, user }))),
      ({ name }) => name,
    );
    return all.flatMap((one) => {
      const [name] = one.declares;
      const [first, last] = [one.children[0], one.children.at(-1)];
      if (!source.syntax.grammar.functions.includes(one.node.type) || !name || !first || !last) return [];
      const [call, ...others] = users.get(name)?.map(({ user }) => user) ?? [];
      if (!call || others.length > 0 || !isCallOf(call, name) || call.parent !== one.parent) return [];
      if (usesAny(one, one.binds)) return [];
      const cuts = [...hoisting(source.text, one.node, first.node.start, last.node.end), cutOf(call)];
      return {
        id: placeId(source, one.node.start),
        change: { file: source.file, cuts },
        risk: RISK,
        brings: [],
      };
    });
  });
}

function isCallOf({ source, node, children }: Statement, name: string): boolean {
  return children.length === 0 && source.text.startsWith(name, node.start);
}

function usesAny({ children }: Statement, names: ReadonlySet<string>): boolean {
  return children.some((child) => [...child.uses].some((name) => names.has(name)) || usesAny(child, names));
}
