import { existsSync } from "node:fs";
import { settingsFrom } from "@cubisect/lab";
import { InputError, Role } from "@cubisect/model";
import { createToken, type Database, listTokens, openDatabase, revokeToken } from "@cubisect/store";
import { hasDatabase } from "./embedded/layout.ts";
import { withDatabaseUrl } from "./embedded/servers.ts";

export async function create(name: string, roleName: string): Promise<void> {
  const role = Role.safeParse(roleName).data;
  if (!role) throw new InputError(`There is no role ${roleName}. The roles are ${Role.options.join(", ")}.`);
  const home = homeWithNoDatabase();
  // A token may be made before the first `serve`, but not in a folder that may be a typing mistake.
  if (home && process.env.CUBISECT_HOME && !existsSync(home)) throw noDatabaseIn(home);
  console.log(await withDatabase((database) => createToken(database, name, role)));
  if (home) console.error(`No service has run in ${home}, so a new database was made there.`);
  console.error(`That is the ${role} token ${name}. It cannot be shown again.`);
}

export async function list({ json }: { json?: boolean }): Promise<void> {
  requireDatabase();
  const tokens = await withDatabase(listTokens);
  if (json) return console.log(JSON.stringify(tokens, null, 2));
  if (tokens.length === 0)
    return console.error("There are no tokens. `cubisect token create NAME` makes one.");
  const width = Math.max(...tokens.map(({ name }) => name.length));
  for (const { name, role, createdAt } of tokens) {
    console.log(`${name.padEnd(width)}  ${role.padEnd(9)}  ${createdAt.toISOString().slice(0, 10)}`);
  }
}

export async function revoke(name: string): Promise<void> {
  requireDatabase();
  const paused = await withDatabase((database) => revokeToken(database, name));
  console.error(`The token ${name} no longer works.`);
  if (paused.length > 0) console.error(`Its watches are paused: ${paused.join(", ")}.`);
}

function homeWithNoDatabase(): string | undefined {
  const { home } = settingsFrom(process.env);
  return process.env.DATABASE_URL || hasDatabase(home) ? undefined : home;
}

function requireDatabase(): void {
  const home = homeWithNoDatabase();
  if (home) throw noDatabaseIn(home);
}

function noDatabaseIn(home: string): InputError {
  return new InputError(`No service has run in ${home}. Check CUBISECT_HOME, or set DATABASE_URL.`);
}

function withDatabase<T>(work: (database: Database) => Promise<T>): Promise<T> {
  return withDatabaseUrl(process.env, async (url) => {
    const database = await openDatabase(url);
    return work(database).finally(database.close);
  });
}
