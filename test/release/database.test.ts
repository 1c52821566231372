import { execFileSync } from "node:child_process";
import { machine } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { folders } from "../cli/fixture/cli.ts";
import { ADMIN_TOKEN, TestService } from "../service/fixture/index.ts";
import { breakingChanges } from "./fixture/openapi.ts";
import { released, releasedPath } from "./fixture/released.ts";
import { COUNTER, GIT_HOST, Repositories } from "./fixture/repositories.ts";

// The tests share one service and run in order: those that only read come first.

const { jobs, tokens, tokenList, queuedRequest } = released("database.json");
const answers = released("answers.jsonl");
const answerTo = (path) => answers.find((answer) => answer.path === `/api/v1/${path}`).body;

const folder = folders();
const repositories = new Repositories(folder());
const commits = repositories.counter();
const allowed = folder();

let service: TestService;
beforeAll(async () => {
  service = await TestService.prepare({
    ...repositories.env,
    CUBISECT_HOST: "127.0.0.2",
    CUBISECT_REPOS: GIT_HOST,
    CUBISECT_REGISTRIES: allowed,
    CUBISECT_TOOLKITS: allowed,
    CUBISECT_ALLOW_SETUP: "1",
    CUBISECT_OUTPUT_DAYS: "36500",
    CUBISECT_LEASE_SECONDS: "5",
  });
  const restore = service.command(["restore", releasedPath("database.dump")]);
  expect(await restore.status, restore.stderr).toBe(0);
  await service.serve("--no-worker");
});
afterAll(() => service?.close());

/** Leaves out what depends on the date, and on whether the service has yet found the killed worker dead. */
function lasting(value) {
  if (Array.isArray(value)) return value.map(lasting);
  if (value === null || typeof value !== "object") return value;
  const isUnfinished = value.id === jobs.interrupted || value.id === jobs.queued;
  const passing = ["nextRunAt", ...(isUnfinished ? ["state", "queuePosition", "waiting"] : [])];
  const kept = Object.entries(value).filter(([key]) => !passing.includes(key));
  return Object.fromEntries(kept.map(([key, part]) => [key, lasting(part)]));
}

describe("the release's backup", () => {
  const nameOf = (path) =>
    Object.keys(jobs).reduce((text, name) => text.replace(jobs[name], `(${name})`), path);

  it.each(answers.map(({ path, body }) => [nameOf(path), path, body]))(
    "gives the same for %s",
    async (_, path, old) => {
      const { status, body } = await service.call(path);
      expect(status).toBe(200);
      expect(body).toMatchObject(lasting(old));
    },
  );

  it("keeps its watches' schedules", async () => {
    const { items } = (await service.call("/api/v1/watches")).body;
    expect(items.find(({ name }) => name === "failing").nextRunAt).toMatch(/-02-29T00:00:00/);
    expect(items.find(({ name }) => name === "slowing").nextRunAt).toBeNull();
  });

  it("lists its tokens", async () => {
    const list = service.command(["token", "list", "--json"]);
    await list.status;
    expect(JSON.parse(list.stdout)).toMatchObject(tokenList);
  });

  it("knows a submission that is sent again", async () => {
    const { body } = await service.call("/api/v1/jobs", { ...queuedRequest, token: tokens.submitter });
    expect(body.id).toBe(jobs.queued);
  });

  it("keeps each token's role", async () => {
    for (const role of ["reader", "submitter", "admin"]) {
      expect((await service.call("/api/v1/me", { token: tokens[role] })).body).toMatchObject({
        name: `old-${role}`,
        role,
      });
    }
    expect((await service.call("/api/v1/me", { token: tokens.revoked })).status).toBe(401);

    const body = { kind: "run", files: { "check.sh": "true" } };
    expect((await service.call("/api/v1/jobs", { body, token: tokens.reader })).status).toBe(403);
    const [own, others] = [
      await service.submit(body, tokens.submitter),
      await service.submit(body, ADMIN_TOKEN),
    ];
    expect(await cancel(others, tokens.submitter)).toBe(403);
    expect([await cancel(own, tokens.submitter), await cancel(others, tokens.admin)]).toEqual([200, 200]);
  });
});

const cancel = async (id, token = ADMIN_TOKEN) =>
  (await service.call(`/api/v1/jobs/${id}/cancel`, { method: "POST", token })).status;

describe("the service", () => {
  it("offers all that the release's OpenAPI document does", async () => {
    expect(breakingChanges(released("openapi.json.gz"), (await service.call("/openapi.json")).body)).toEqual(
      [],
    );
  });

  it("listens on CUBISECT_HOST", () => {
    expect(new URL(service.url).hostname).toBe("127.0.0.2");
  });

  it("takes a job that needs the operator's settings", async () => {
    const needs = { repo: COUNTER, commits: "c0", setup: "true", registry: allowed, toolkit: allowed };
    expect(await cancel(await service.submit({ kind: "run", files: { "check.sh": "true" }, ...needs }))).toBe(
      200,
    );
  });

  it("looks for Redis at REDIS_URL", async () => {
    const worker = service.command(["worker"], { REDIS_URL: join(folder(), "none.sock") });
    expect([await worker.status, worker.stderr]).toEqual([2, expect.stringContaining("REDIS_URL")]);
  });
});

describe("a worker", () => {
  beforeAll(async () => {
    // A job goes on only on the platform that it began on, so this machine stands in for the recording one.
    const ask = (program, question) => execFileSync(program, [question], { encoding: "utf8" }).trim();
    const platform = [
      machine(),
      ask("getconf", "GNU_LIBC_VERSION"),
      `g++ ${ask("g++", "-dumpfullversion")}`,
    ].join(", ");
    const { db } = await service.store();
    await db.$executeRaw`
      UPDATE "Job" SET hardware = regexp_replace(hardware, 'x86_64, [^"]+', ${platform}, 'g')
      WHERE id = ${jobs.interrupted}`;
    await service.addWorker();
  });

  const blaming = (position) => ({
    state: "done",
    verdict: {
      kind: "regression",
      changes: [{ from: commits[position - 1], commit: commits[position], hunks: [{ file: "number" }] }],
    },
  });

  it("finishes the job that was queued", async () => {
    expect(await service.job(jobs.queued)).toMatchObject(blaming(6));
  });

  it("finishes the job that was interrupted, and keeps the trials that it had", async () => {
    const finished = await service.job(jobs.interrupted);
    expect(finished).toMatchObject(blaming(11));
    const { trials } = answerTo(`jobs/${jobs.interrupted}`);
    const again = trials.map(({ number }) => finished.trials.find((trial) => trial.number === number));
    expect(again).toMatchObject(
      trials.map(({ candidate, outcome, observation }) => ({ candidate, outcome, observation })),
    );
  });
});
