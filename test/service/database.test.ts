import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { openDatabase, readJob } from "@cubisect/store";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { withDatabaseUrl } from "../../apps/cli/src/service/embedded/servers.ts";
import { sleeper, TestService, until } from "./fixture/index.ts";

async function prepare() {
  const service = await TestService.prepare({ CUBISECT_LEASE_SECONDS: "3" });
  onTestFinished(() => service.close());
  return service;
}

it("the migrations give the schema", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ["scripts/prisma.mjs", "drift"]);
  expect(stdout).toBe("The migrations match the schema.\n");
});

it("a backup of a running service restores its jobs, ended or not, and its tokens", async () => {
  const [first, second] = [await prepare(), await prepare()];
  const file = join(first.home, "backup.dump");
  const { command, pids } = sleeper();
  const script = (text) => ({ kind: "run", files: { "check.sh": text } });
  await first.serve();
  const ended = await first.job(await first.submit(script("echo kept")));
  const running = await first.submit(script(command));
  const token = first.command(["token", "create", "ann"]);
  await until(() => token.ended && pids().length > 0);
  writeFileSync(file, "notes");
  expect(await first.command(["backup", file]).status).toBe(2);
  rmSync(file);
  expect(await first.command(["backup", file]).status).toBe(0);

  const [again, rival] = [first.command(["restore", file]), first.command(["serve", "--port", "0"])];
  expect([await again.status, again.stderr]).toEqual([2, expect.stringContaining("has a database already")]);
  expect([await rival.status, rival.stderr]).toEqual([2, expect.stringContaining("already running")]);
  await first.server.stop();

  writeFileSync(`${file}.cut`, readFileSync(file).subarray(0, -200));
  expect(await second.command(["restore", `${file}.cut`]).status).toBe(2);
  expect(existsSync(join(second.home, "service/postgres"))).toBe(false);

  // A pipe that nobody writes to keeps the restore under way.
  await promisify(execFile)("mkfifo", [`${file}.pipe`]);
  const stopped = second.command(["restore", `${file}.pipe`]);
  await until(() => existsSync(join(second.home, "service/new/postgres/postmaster.pid")));
  expect(await stopped.stop("SIGTERM")).toBe(1);
  expect(readdirSync(join(second.home, "service"))).toEqual([]);

  expect(await second.command(["restore", file]).status).toBe(0);
  await second.serve();
  expect(await second.job(ended.id)).toEqual(ended);
  expect((await second.call("/api/v1/me", { token: token.stdout.trim() })).body.name).toBe("ann");
  await until(() => pids().length > 0);
  expect((await second.job(running, () => true)).state).toBe("running");
});

it("the oldest database is upgraded with its jobs, and a newer one is refused", async () => {
  await withDatabaseUrl((await prepare()).env, async (url) => {
    const client = new pg.Client(url);
    await client.connect();
    try {
      await applyFirstMigration(client);
      await client.query(
        `INSERT INTO "Job" (id, kind, state, submitter, "originKind", origin, request, title, axis, keywords)
         VALUES ('old', 'run', 'done', 'ann', 'api', '{"kind":"api"}', $1, 'a.sh', '', '')`,
        [{ kind: "run", files: { "a.sh": "true" } }],
      );
      // Several processes may start at once.
      const [database, other] = await Promise.all([openDatabase(url), openDatabase(url)]);
      const job = await readJob(database, "old");
      await Promise.all([database.close(), other.close()]);
      expect(job).toMatchObject({ state: "done", request: { timeout: 300 } });
      const { rows } = await client.query("SELECT migration_name FROM _prisma_migrations ORDER BY 1");
      expect(rows.map((row) => row.migration_name)).toEqual(MIGRATIONS);

      await client.query("UPDATE _prisma_migrations SET migration_name = '9_future' WHERE id = 'first'");
      await expect(openDatabase(url)).rejects.toThrow("upgraded by a newer cubisect");
    } finally {
      await client.end();
    }
  });
});

const MIGRATIONS = readdirSync("prisma/migrations").filter((name) => /^\d/.test(name));

async function applyFirstMigration(client) {
  await client.query(readFileSync(`prisma/migrations/${MIGRATIONS[0]}/migration.sql`, "utf8"));
  await client.query(`CREATE TABLE _prisma_migrations (
    id text, checksum text, migration_name text, finished_at timestamptz, applied_steps_count int)`);
  await client.query("INSERT INTO _prisma_migrations VALUES ('first', '', $1, now(), 1)", [MIGRATIONS[0]]);
}
