import { createHash, randomUUID } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { InputError } from "@cubisect/model";
import type { ClientBase } from "pg";

const MIGRATIONS = new URL("../migrations/", import.meta.url);

// Prisma's own table, so that its tools agree on what has been applied.
const HISTORY_TABLE = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id varchar(36) PRIMARY KEY,
  checksum varchar(64) NOT NULL,
  finished_at timestamptz,
  migration_name varchar(255) NOT NULL,
  logs text,
  rolled_back_at timestamptz,
  started_at timestamptz NOT NULL DEFAULT now(),
  applied_steps_count integer NOT NULL DEFAULT 0
)`;

/** Applies each new migration in a transaction. The caller closes the session, which releases the lock. */
export async function migrate(client: ClientBase): Promise<void> {
  await client.query("SELECT pg_advisory_lock(hashtext('cubisect migrations'))");
  await client.query(HISTORY_TABLE);
  const { rows } = await client.query<{ name: string }>(
    "SELECT migration_name AS name FROM _prisma_migrations WHERE finished_at IS NOT NULL",
  );
  const applied = rows.map(({ name }) => name);
  const known = (await readdir(MIGRATIONS)).filter((name) => /^\d/.test(name)).sort();
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    throw new InputError(
      `This database was upgraded by a newer cubisect (migration ${unknown}). Upgrade this one too, or restore a backup.`,
    );
  }
  for (const name of known.filter((one) => !applied.includes(one))) {
    const sql = await readFile(new URL(`${name}/migration.sql`, MIGRATIONS), "utf8");
    await client.query("BEGIN");
    await client.query(sql);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), createHash("sha256").update(sql).digest("hex"), name],
    );
    await client.query("COMMIT");
  }
}
