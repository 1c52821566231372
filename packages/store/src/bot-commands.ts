import type { JobRequest } from "@cubisect/model";
import type { Summons as BotCommandRow } from "./generated/client.ts";
import type { Store } from "./store.ts";

/** A row of the table of bot commands, whose name in the database is "Summons". */
export type { BotCommandRow };

/** Stores a command. A repeated delivery of the same command changes nothing. */
export async function saveBotCommand(
  store: Store,
  command: Pick<BotCommandRow, "id" | "installation" | "thread" | "document">,
): Promise<void> {
  await store.db.summons.createMany({ data: command, skipDuplicates: true });
}

/**
 * Passes the most urgent due command to `handle`, and returns whether there was one. An advisory lock lets one
 * process do this at a time. The commands of one thread are handled in the order that they came in.
 */
export function handleNextBotCommand(
  store: Store,
  handle: (command: BotCommandRow) => Promise<void>,
): Promise<boolean> {
  return store.db.$transaction(
    async (db) => {
      const [turn] = await db.$queryRaw<{ ours: boolean }[]>`
        SELECT pg_try_advisory_xact_lock(hashtext('cubisect summonses')) AS ours`;
      if (!turn?.ours) return false;
      const [command] = await db.$queryRaw<BotCommandRow[]>`
        SELECT s.* FROM "Summons" s LEFT JOIN "Job" j ON j.id = s."jobId"
        WHERE s.open AND (s."dueAt" <= clock_timestamp() OR (j."finishedAt" IS NOT NULL AND s.failures = 0))
          AND s.installation NOT IN (
            SELECT installation FROM "Summons" WHERE open AND limited AND "dueAt" > clock_timestamp())
          AND NOT EXISTS (
            SELECT FROM "Summons" e
            WHERE e.open AND e.thread = s.thread AND e.serial < s.serial AND e."jobId" IS NULL)
        ORDER BY s."jobId" IS NOT NULL, j."finishedAt" IS NULL, s."dueAt" LIMIT 1`;
      if (command) await handle(command);
      return command !== undefined;
    },
    { timeout: 30 * 60_000 },
  );
}

export async function updateBotCommand(
  store: Store,
  id: string,
  data: Partial<BotCommandRow>,
): Promise<void> {
  await store.db.summons.update({ where: { id }, data });
}

/** Drops the command's text, and keeps its row so that a repeated delivery is recognized. */
export function closeBotCommand(store: Store, id: string): Promise<void> {
  return updateBotCommand(store, id, { open: false, document: "", notes: [] });
}

export function countOpenBotCommands(store: Store): Promise<number> {
  return store.db.summons.count({ where: { open: true } });
}

/** Finds the job that was submitted for a command, even if the process died before it stored the job's id. */
export async function jobOfBotCommand(
  store: Store,
  submitter: string,
  id: string,
): Promise<string | undefined> {
  const where = { submitter_idempotencyKey: { submitter, idempotencyKey: id } };
  return (await store.db.job.findUnique({ where, select: { id: true } }))?.id;
}

/** A thread's jobs that have not ended: all, or those with this very request. */
export async function jobsUnderWay(store: Store, thread: string, request?: JobRequest): Promise<string[]> {
  const commands = await store.db.summons.findMany({
    where: { open: true, thread },
    select: { jobId: true },
  });
  const jobs = await store.db.job.findMany({
    where: {
      id: { in: commands.flatMap(({ jobId }) => jobId ?? []) },
      finishedAt: null,
      request: request && JSON.stringify(request),
    },
    select: { id: true },
  });
  return jobs.map(({ id }) => id);
}
