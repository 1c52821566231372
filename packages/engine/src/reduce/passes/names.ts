/** What the names in a program say of which statements need which. It only steers: trials decide. */
import { group } from "d3-array";
import type { Statement } from "./outline.ts";

/** What is called from outside the program. */
const STARTS = /^(main|__\w+__|[tT]est\w*)$/;

/** The statements that a run can reach, going by names alone. */
export function reachable(statements: Statement[]): Set<Statement> {
  const declarations = declarationsIn(statements);
  const used = new Set<string>();
  const reached = new Set(statements.filter(({ parent }) => !parent));
  const isWanted = ({ declares }: Statement) =>
    declares.size === 0 || [...declares].some((name) => used.has(name) || STARTS.test(name));
  for (const { uses, qualified, children } of reached) {
    for (const name of [...uses, ...qualified].filter((one) => !used.has(one))) {
      used.add(name);
      for (const { statement } of declarations.get(name) ?? []) {
        if (statement.parent && reached.has(statement.parent)) reached.add(statement);
      }
    }
    for (const child of children.filter(isWanted)) reached.add(child);
  }
  return reached;
}

/** Each pair of a declaration and a statement that cannot do without it. An ambiguous name gives no pair. */
export function* dependencies(statements: Statement[]): Generator<[declaration: Statement, user: Statement]> {
  // For each scope, the one declaration of each name in it, or nothing where there are several.
  const scopes = new Map<Statement, Map<string, Statement | undefined>>();
  for (const statement of statements) {
    for (let scope = statement.parent; scope && statement.declares.size > 0; scope = scope.parent) {
      const names = scopes.get(scope) ?? new Map<string, Statement | undefined>();
      scopes.set(scope, names);
      for (const name of statement.declares) names.set(name, names.has(name) ? undefined : statement);
    }
  }
  for (const user of statements) {
    for (const name of user.uses) {
      let scope: Statement | undefined = user;
      while (scope && !scope.binds.has(name) && !scopes.get(scope)?.has(name)) scope = scope.parent;
      const declaration = scope?.binds.has(name) ? undefined : scope && scopes.get(scope)?.get(name);
      if (declaration && declaration.parent === scope) yield [declaration, user];
    }
  }
}

function declarationsIn(statements: Statement[]) {
  const each = statements.flatMap((statement) =>
    [...statement.declares].map((name) => ({ name, statement })),
  );
  return group(each, ({ name }) => name);
}
