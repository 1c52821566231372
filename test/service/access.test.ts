import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createToken } from "@cubisect/store";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { makeHistory, TestService, until } from "./fixture/index.ts";

const JOB = { kind: "run", files: { "check.sh": "true" } };
let service: TestService;
let admin: string;
const tokens: Record<string, string> = {};

async function token(...args: string[]) {
  const command = service.command(["token", ...args]);
  return { status: await command.status, stdout: command.stdout.trim(), stderr: command.stderr };
}

const statusOf = async (...call: Parameters<TestService["call"]>) => (await service.call(...call)).status;

beforeAll(async () => {
  service = await TestService.prepare({ CUBISECT_TOKEN: undefined, CUBISECT_MAX_QUEUED: "3" });
  service.env.CUBISECT_REPOS = `${join(service.home, "allowed")}/, https://git.example/team`;
  // The first is made with the service stopped.
  tokens.ann = (await token("create", "ann")).stdout;
  await service.serve("--no-worker");
  admin = await service.server.printed(/shown only this once: (\S+)/);
  const [ben, viewer] = await Promise.all([
    token("create", "ben"),
    token("create", "viewer", "--role", "reader"),
  ]);
  Object.assign(tokens, { ben: ben.stdout, viewer: viewer.stdout });
});
afterAll(() => service.close());

describe("tokens", () => {
  it("are not made the admin's by serving with one", async () => {
    const other = await TestService.prepare({ CUBISECT_TOKEN: undefined });
    try {
      const made = other.command(["token", "create", "viewer", "--role", "reader"]);
      await made.status;
      other.env.CUBISECT_TOKEN = made.stdout.trim();
      const server = other.command(["serve", "--port", "0", "--no-worker"]);
      expect(await server.status).toBe(2);
      expect(server.stderr).toContain("is the reader token viewer");
    } finally {
      await other.close();
    }
  });

  it("are needed for writing, and not for reading", async () => {
    const anonymous = await service.call("/api/v1/jobs", { body: JOB, token: null });
    expect([anonymous.status, anonymous.headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
    expect(await statusOf("/api/v1/jobs", { body: JOB, token: "guess" })).toBe(401);
    expect(await statusOf("/api/v1/jobs", { body: JOB, token: tokens.viewer })).toBe(403);
    expect(await statusOf("/api/v1/jobs", { token: null })).toBe(200);
  });

  it("let only its submitter or an admin cancel a job", async () => {
    const cancel = async (token: string) =>
      statusOf(`/api/v1/jobs/${await service.submit(JOB, tokens.ann)}/cancel`, { method: "POST", token });
    expect([await cancel(tokens.ben), await cancel(tokens.ann), await cancel(admin)]).toEqual([
      403, 200, 200,
    ]);
  });

  it("are listed without their secrets, which are not stored", async () => {
    const listed = JSON.parse((await token("list", "--json")).stdout);
    expect(listed).toContainEqual({ name: "viewer", role: "reader", createdAt: expect.any(String) });
    const rows = JSON.stringify(await (await service.store()).db.token.findMany());
    for (const secret of [admin, ...Object.values(tokens)]) expect(rows).not.toContain(secret);
  });

  it("take their open streams and their watches with them when they are revoked", async () => {
    const secret = await createToken(await service.store(), "leaver", "submitter");
    const watch = { name: "left", follow: "toolkit", schedule: "0 0 29 2 *", files: JOB.files };
    expect(await statusOf("/api/v1/watches", { body: watch, token: secret })).toBe(201);
    const stream = await fetch(`${service.url}/api/v1/events`, {
      headers: { authorization: `Bearer ${secret}` },
    });
    expect((await token("revoke", "leaver")).stderr).toContain("Its watches are paused: left.");
    await expect(stream.text()).rejects.toThrow("terminated");
    expect((await service.call("/api/v1/watches/left", { token: null })).body.paused).toBe(true);
    await service.call("/api/v1/watches/left", { method: "DELETE", token: admin });
  });

  it.each([["create", "ann"], ["list"]])("are not looked for in a mistyped home: %s", async (...args) => {
    const typo = join(service.home, "typo");
    const command = service.command(["token", ...args], { CUBISECT_HOME: typo });
    expect([await command.status, existsSync(typo)]).toEqual([2, false]);
    expect(command.stderr).toContain("Check CUBISECT_HOME");
  });

  it.each([
    ["a client", () => ["watch", "list", "--server", service.url]],
    ["serve", () => ["serve"]],
  ])("with a sign that no header can carry are refused by %s", async (_, args) => {
    const command = service.command(args(), { CUBISECT_TOKEN: "cbs_€" });
    expect([await command.status, command.stderr]).toEqual([2, expect.stringMatching(/CUBISECT_TOKEN.*"€"/)]);
  });

  it("stop working when they are revoked", async () => {
    expect((await service.call("/api/v1/me", { token: tokens.viewer })).body.name).toBe("viewer");
    expect((await token("revoke", "viewer")).status).toBe(0);
    expect(await statusOf("/api/v1/me", { token: tokens.viewer })).toBe(401);
  });

  it("cannot share a name", async () => {
    expect(await token("create", "ann")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("exists"),
    });
  });
});

describe("what the operator has not allowed", () => {
  it.each([
    [{ repo: "https://git.example/teammate/x", commits: "main" }, "CUBISECT_REPOS"],
    [{ repo: "https://git.example/team/x", commits: "main", setup: "make" }, "CUBISECT_ALLOW_SETUP"],
    [{ package: "julia:CUDA@5.7", registry: "/srv/registry" }, "CUBISECT_REGISTRIES"],
    [{ toolkit: "/usr/local/cuda" }, "CUBISECT_TOOLKITS"],
    [{ data: "/etc" }, "CUBISECT_MOUNTS"],
    [{ repo: "https://git.example/team/x", commits: "WORKTREE" }, "uncommitted changes"],
    [{ maxTrials: 10_001 }, "--max-trials"],
    [{ timeout: 86_400 }, "--timeout"],
  ])("%j is refused when it is submitted", async (options, way) => {
    const { body } = await service.call("/api/v1/jobs", { body: { ...JOB, ...options }, token: admin });
    expect(body).toMatchObject({ status: 403, detail: expect.stringContaining(way) });
  });
});

describe("with no worker", () => {
  it("submitters take turns in the queue, and each has a limit", async () => {
    const first = await service.submit(JOB, tokens.ben);
    await service.submit(JOB, tokens.ben);
    await service.submit(JOB, tokens.ben);
    const over = await service.call("/api/v1/jobs", { body: JOB, token: tokens.ben });
    expect([over.status, over.headers.has("retry-after")]).toEqual([429, true]);

    const [bens, admins] = await Promise.all(
      [first, await service.submit(JOB, admin)].map((id) =>
        service.call(`/api/v1/jobs/${id}`, { token: null }),
      ),
    );
    expect(bens.body.waiting).toBe("No worker is online.");
    expect(admins.body.queuePosition).toBe(bens.body.queuePosition + 1);
  });

  it("a client may hold only so many event streams", async () => {
    const leave = new AbortController();
    const open = () => fetch(`${service.url}/api/v1/events`, { signal: leave.signal });
    const streams = await Promise.all(Array.from({ length: 101 }, open));
    leave.abort();
    expect(streams.filter(({ status }) => status !== 200).map(({ status }) => status)).toEqual([429]);
  });

  it("a worker refuses to start without its sandbox", async () => {
    const worker = service.command(["worker"], { PATH: service.home });
    expect(await worker.status).toBe(2);
    expect(worker.stderr).toContain("bubblewrap is missing");
  });
});

describe("a private service with a rate limit", () => {
  beforeAll(async () => {
    await service.server.stop();
    Object.assign(service.env, { CUBISECT_PRIVATE: "1", CUBISECT_RATE_LIMIT: "20" });
    await service.serve();
  });

  it("does not print the admin's token again", () => {
    expect(service.server.stdout).not.toContain("token");
  });

  it("shows strangers only its health", async () => {
    for (const path of ["/api/v1/jobs", "/api/v1/events", "/api/v1/workers", "/metrics"]) {
      expect(await statusOf(path, { token: null })).toBe(401);
    }
    expect(await statusOf("/healthz", { token: null })).toBe(200);
  });

  it("slows down one token, and not the others", async () => {
    const answers = await Promise.all(
      Array.from({ length: 21 }, () => service.call("/api/v1/me", { token: tokens.ben })),
    );
    const refused = answers.filter(({ status }) => status === 429);
    expect(refused.map(({ headers }) => Number(headers.get("retry-after")) > 0)).toEqual([true]);
    expect(await statusOf("/api/v1/me", { token: tokens.ann })).toBe(200);
  });

  it("does not clone a submodule that is not listed", async () => {
    const secret = makeHistory(join(service.home, "secret"), 1);
    const { repo, git } = makeHistory(join(service.home, "allowed/outer"), 1);
    git("reset", "--quiet", "--hard");
    git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", secret.repo, "inner");
    git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=Nest");
    rmSync(join(repo, ".git/modules"), { recursive: true });
    const id = await service.submit(
      { ...JOB, files: { "check.sh": "cat inner/number" }, repo, commits: "main" },
      admin,
    );

    const store = await service.store();
    await until(async () => (await store.db.job.findUnique({ where: { id } }))?.finishedAt);
    const { body } = await service.call(`/api/v1/jobs/${id}`, { token: admin });
    expect(JSON.stringify([body.error, body.verdict])).toContain("CUBISECT_REPOS");
  });
});
