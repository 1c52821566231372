import type { Store } from "./store.ts";

/**
 * Throws unless Postgres can put new data on its disk. A small write proves nothing, since it fits in a page that
 * exists. This query outgrows its memory, and so needs a temporary file of 140 KB, which leaves nothing behind.
 */
export async function checkPostgres({ db }: Store): Promise<void> {
  await db.$transaction([
    db.$executeRaw`SET LOCAL work_mem = '64kB'`,
    db.$queryRaw`SELECT count(*) FROM generate_series(1, 10000)`,
  ]);
}
