import { createReadStream } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { settingsFrom } from "@cubisect/lab";
import { InputError } from "@cubisect/model";
import { SERVER_ENV, stopDaemon, whileRunning } from "./embedded/daemon.ts";
import { draftLayout, hasDatabase, type Layout, layoutOf } from "./embedded/layout.ts";
import { findPostgres, postgres } from "./embedded/postgres.ts";
import { run } from "./embedded/programs.ts";
import { whileLocked, withDatabaseUrl } from "./embedded/servers.ts";

const DUMP_MARK = "PGDMP";

/** Saves the database, even while the service runs. An earlier backup is replaced only once the new one is complete. */
export async function backup(file: string): Promise<void> {
  const home = embeddedHome("pg_dump");
  if (!hasDatabase(home)) throw new InputError(`No service has run in ${home}. Check CUBISECT_HOME.`);
  if (await holdsSomethingElse(file))
    throw new InputError(`${file} exists, and is no backup. Give another name.`);
  const draft = `${resolve(file)}.part`;
  const [layout, signal] = [await layoutOf(home), abortOnSignals()];
  try {
    await writeFile(draft, "", { mode: 0o600 });
    await withDatabaseUrl(process.env, () =>
      runTool("pg_dump", layout, ["--format=custom", `--file=${draft}`], signal),
    );
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw new InputError(`${file} could not be written: ${reasonOf(error)}`);
  }
  console.error(`The database of ${home} is saved in ${file}.`);
}

/** The database is filled aside and then renamed into place, so a restore that is stopped leaves none. */
export async function restore(file: string): Promise<void> {
  const home = embeddedHome("pg_restore");
  const layout = await layoutOf(home);
  const data = postgres(layout).folder;
  const refuseOverwrite = () => {
    if (!hasDatabase(home)) return;
    throw new InputError(`${home} has a database already. Stop its service, and move ${data} away first.`);
  };
  refuseOverwrite();
  const draft = draftLayout(layout);
  const daemon = postgres(draft);
  const removeDraft = async () => {
    await stopDaemon(daemon);
    for (const folder of [draft.folder, draft.sockets]) await rm(folder, { recursive: true, force: true });
  };
  const signal = abortOnSignals();
  await whileLocked(layout, async () => {
    refuseOverwrite();
    // A restore that was killed may have left its server running.
    await removeDraft();
    try {
      for (const folder of [draft.folder, draft.sockets]) await mkdir(folder, { recursive: true });
      const args = ["--single-transaction", "--no-owner", "--no-privileges", resolve(file)];
      await whileRunning(daemon, () => runTool("pg_restore", draft, args, signal));
      await rename(daemon.folder, data);
    } catch (error) {
      if (signal.aborted) throw new Error(`The restore was stopped, and ${home} has no database.`);
      throw error instanceof InputError
        ? error
        : new InputError(`${file} could not be restored: ${reasonOf(error)}`);
    } finally {
      await removeDraft();
    }
  });
  console.error(`${home} now holds the database of ${file}. Start it with \`cubisect serve\`.`);
}

async function runTool(tool: string, layout: Layout, args: string[], signal: AbortSignal): Promise<void> {
  const program = join(await findPostgres(layout.home, postgres(layout).folder), tool);
  await run(program, [`--dbname=${layout.databaseUrl}`, ...args], { env: SERVER_ENV, signal });
}

/** Takes the place of sudden death, so that the server is stopped and what is half made is removed. */
function abortOnSignals(): AbortSignal {
  const stop = new AbortController();
  for (const name of ["SIGTERM", "SIGINT", "SIGHUP"])
    process.removeAllListeners(name).on(name, () => stop.abort());
  return stop.signal;
}

async function holdsSomethingElse(file: string): Promise<boolean> {
  const start = await text(createReadStream(file, { end: DUMP_MARK.length - 1 })).catch(() => "");
  return start !== "" && start !== DUMP_MARK;
}

function embeddedHome(tool: string): string {
  if (process.env.DATABASE_URL) {
    throw new InputError(`This is for the embedded database, and DATABASE_URL names another. Use ${tool}.`);
  }
  return settingsFrom(process.env).home;
}

function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return String("stderr" in error ? error.stderr : error.message).trim();
}
