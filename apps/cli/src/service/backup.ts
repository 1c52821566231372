import { createReadStream, existsSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { settingsFrom } from "@cubisect/lab";
import { InputError } from "@cubisect/model";
import { SERVER_ENV } from "./embedded/daemon.ts";
import { layoutOf } from "./embedded/layout.ts";
import { findPostgres, postgres } from "./embedded/postgres.ts";
import { run } from "./embedded/programs.ts";
import { withDatabaseUrl } from "./embedded/servers.ts";

const DUMP_MARK = "PGDMP";

/** Saves the database, even while the service runs. An earlier backup is replaced only once the new one is complete. */
export async function backup(file: string): Promise<void> {
  const { home, data } = await embedded("pg_dump");
  if (!existsSync(data)) throw new InputError(`No service has run in ${home}. Check CUBISECT_HOME.`);
  if (await holdsSomethingElse(file))
    throw new InputError(`${file} exists, and is no backup. Give another name.`);
  const draft = `${resolve(file)}.part`;
  try {
    await writeFile(draft, "", { mode: 0o600 });
    await runTool("pg_dump", home, data, ["--format=custom", `--file=${draft}`]);
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw new InputError(`${file} could not be written: ${reasonOf(error)}`);
  }
  console.error(`The database of ${home} is saved in ${file}.`);
}

export async function restore(file: string): Promise<void> {
  const { home, data } = await embedded("pg_restore");
  if (existsSync(data)) {
    throw new InputError(`${home} has a database already. Stop its service, and move ${data} away first.`);
  }
  try {
    const options = ["--single-transaction", "--no-owner", "--no-privileges"];
    await runTool("pg_restore", home, data, [...options, resolve(file)]);
  } catch (error) {
    // An InputError comes before anything is made, or from another process that holds this home.
    if (error instanceof InputError) throw error;
    await rm(data, { recursive: true, force: true });
    throw new InputError(`${file} could not be restored: ${reasonOf(error)}`);
  }
  console.error(`${home} now holds the database of ${file}. Start it with \`cubisect serve\`.`);
}

function runTool(tool: string, home: string, data: string, args: string[]): Promise<unknown> {
  return withDatabaseUrl(process.env, async (url) =>
    run(join(await findPostgres(home, data), tool), [`--dbname=${url}`, ...args], { env: SERVER_ENV }),
  );
}

async function holdsSomethingElse(file: string): Promise<boolean> {
  const start = await text(createReadStream(file, { end: DUMP_MARK.length - 1 })).catch(() => "");
  return start !== "" && start !== DUMP_MARK;
}

async function embedded(tool: string): Promise<{ home: string; data: string }> {
  if (process.env.DATABASE_URL) {
    throw new InputError(`This is for the embedded database, and DATABASE_URL names another. Use ${tool}.`);
  }
  const layout = await layoutOf(settingsFrom(process.env).home);
  return { home: layout.home, data: postgres(layout).folder };
}

function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return String("stderr" in error ? error.stderr : error.message).trim();
}
