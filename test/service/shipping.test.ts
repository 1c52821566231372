import { execFile } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { installPrograms } from "@cubisect/lab";
import { validate } from "dockerfile-utils";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { findPostgres, unprivileged } from "../../apps/cli/src/service/embedded/postgres.ts";
import {
  ADMIN_TOKEN,
  cubisect,
  type Env,
  Process,
  SHARED_HOME,
  TestService,
  until,
} from "./fixture/index.ts";

// No container engine, systemd or Slurm runs here. The files go through their validators, and then their
// commands run with their settings as plain processes, on free ports of the loopback.

const UNIT = "infra/systemd/cubisect-worker.service";
const SBATCH = "infra/slurm/worker.sbatch";
const PASSWORD = "a-test-password";

const run = promisify(execFile);
let service: TestService;
let tools: string;
let compose: Record<string, { command: string[]; environment: Env; healthcheck: { test: string[] } }>;

beforeAll(async () => {
  service = await TestService.prepare();
  tools = await installPrograms(SHARED_HOME, ["docker-compose", "shellcheck"]);
  copyFileSync("docker-compose.yml", join(service.home, "docker-compose.yml"));
  writeFileSync(join(service.home, ".env"), `SERVERS_PASSWORD=${PASSWORD}\nCUBISECT_TOKEN=${ADMIN_TOKEN}\n`);
  const files = ["-f", join(service.home, "docker-compose.yml"), "-f", "infra/docker/compose.fleet.yml"];
  const config = await run(
    join(tools, "docker-compose"),
    [...files, "--profile=gpu", "config", "--format=json"],
    { env: {} },
  );
  compose = JSON.parse(config.stdout).services;
});
afterAll(() => service.close());

describe("the validators", () => {
  it("accept the Compose file, whose GPU worker differs only by its reservation", () => {
    const { deploy, profiles, ...rest } = compose["gpu-worker"];
    expect(deploy.resources.reservations.devices).toMatchObject([{ driver: "nvidia" }]);
    expect(rest).toEqual(compose.worker);
  });

  it("accept the Dockerfile, which has the targets and commands that Compose names", () => {
    const dockerfile = readFileSync(compose.api.build.dockerfile, "utf8");
    expect(validate(dockerfile)).toEqual([]);
    expect(dockerfile).toContain(
      `/opt/cubisect/${JSON.parse(readFileSync("package.json", "utf8")).bin.cubisect}`,
    );
    for (const { build, command } of [compose.api, compose.worker]) {
      expect(JSON.parse(dockerfile.split(`AS ${build.target}\n`)[1].match(/^CMD (.*)/m)[1])).toEqual(command);
    }
  });

  it("accept the Slurm script", async () => {
    expect((await run(join(tools, "shellcheck"), [SBATCH])).stdout).toBe("");
  });

  it("accept the systemd unit", async ({ skip }) => {
    const verified = await run("systemd-analyze", ["verify", UNIT]).catch((error) => {
      skip(error.code === "ENOENT", "This machine has no systemd.");
      throw error;
    });
    expect(verified.stderr).not.toContain("cubisect");
  });
});

describe("as plain processes", () => {
  const started: Process[] = [];
  const ports: Record<string, number> = {};
  let PATH: string;
  let settingsFile: string;

  const here = (text: string) =>
    text
      .replace(/(?<=@)(postgres|redis|service\.example)\b|0\.0\.0\.0/, "127.0.0.1")
      .replace(/\b(5432|6379|8080)\b/, (port) => String(ports[port]))
      .replace("PASSWORD@", `${PASSWORD}@`);

  function start(argv: string[], settings: Env = {}): Process {
    const given = Object.entries(settings).flatMap(([name, value]) => (value ? [[name, here(value)]] : []));
    const process = new Process(argv.map(here), {
      PATH,
      ...Object.fromEntries(given),
      CUBISECT_HOME: service.home,
    });
    started.unshift(process);
    return process;
  }

  async function up(name: string, before: string[], after: string[] = []) {
    const { command, environment, healthcheck } = compose[name];
    const server = start([...before, ...command, ...after], environment);
    await until(async () => {
      if (server.ended) throw new Error(server.stdout + server.stderr);
      return (await start(healthcheck.test.slice(1), environment).status) === 0;
    });
  }

  beforeAll(async () => {
    for (const port of [5432, 6379, 8080]) ports[port] = await freePort();
    const [bin, data, passwordFile] = ["bin", "data", "password"].map((name) => join(service.home, name));
    mkdirSync(bin);
    writeFileSync(join(bin, "cubisect"), `#!/bin/sh\nexec '${cubisect().join("' '")}' "$@"\n`);
    chmodSync(join(bin, "cubisect"), 0o755);
    PATH = [bin, await findPostgres(SHARED_HOME, data), service.env.PATH].join(":");
    settingsFile = join(service.home, "worker.env");
    writeFileSync(settingsFile, readFileSync("infra/worker.env", "utf8").split("\n").map(here).join("\n"));

    // What the image of Postgres does with these two settings.
    const { POSTGRES_USER, POSTGRES_PASSWORD } = compose.postgres.environment;
    writeFileSync(passwordFile, POSTGRES_PASSWORD);
    const account = [`--username=${POSTGRES_USER}`, `--pwfile=${passwordFile}`, "--auth-host=scram-sha-256"];
    await start(unprivileged("initdb", "--no-sync", "-D", data, ...account)).status;
    await up("postgres", unprivileged("env"), [
      "-D",
      data,
      "-h",
      "127.0.0.1",
      "-p",
      "5432",
      "-k",
      service.home,
    ]);
    await start(["createdb", "-h", service.home, "-p", "5432", "-U", POSTGRES_USER, POSTGRES_USER]).status;
    await up("redis", [], ["--bind", "127.0.0.1"]);
    await up("api", ["cubisect"]);
    service.url = here("http://127.0.0.1:8080");
  });
  afterAll(async () => {
    for (const process of started) await process.stop();
  });

  function unitsWorker(): Process {
    const unit = readFileSync(UNIT, "utf8");
    const lines = [
      ...unit.match(/(?<=^Environment=).*/gm),
      ...readFileSync(settingsFile, "utf8").match(/^\w+=.*/gm),
    ];
    return start(
      unit.match(/^ExecStart=(.*)/m)[1].split(" "),
      Object.fromEntries(lines.map((line) => line.split("="))),
    );
  }

  it.each([
    ["Compose", () => start(["cubisect", ...compose.worker.command], compose.worker.environment)],
    ["systemd", unitsWorker],
    [
      "Slurm",
      () => start(["bash", SBATCH, settingsFile], { SLURM_CPUS_ON_NODE: "1", SLURM_MEM_PER_NODE: "4096" }),
    ],
  ])("the worker of %s does a job, and stops on SIGTERM", async (_, startWorker) => {
    const worker = startWorker();
    await worker.printed(/Worker (\w+) is ready/);
    const job = await service.job(await service.submit({ kind: "run", files: { "check.sh": "true" } }));
    expect(job.verdict?.kind).toBe("never-fails");
    expect(await worker.stop("SIGTERM")).toBe(0);
  });

  it("a worker answers the probes of Kubernetes once it has joined", async () => {
    const port = await freePort();
    const worker = start(["cubisect", "worker", "--health-port", String(port)], compose.worker.environment);
    await worker.printed(/Worker (\w+) is ready/);
    expect((await fetch(`http://127.0.0.1:${port}/healthz`)).status).toBe(200);
    expect(await worker.stop("SIGTERM")).toBe(0);
  });

  it("a wrong password gets a clear error", async () => {
    const { DATABASE_URL, REDIS_URL } = compose.worker.environment;
    const worker = start(["cubisect", "worker"], {
      DATABASE_URL,
      REDIS_URL: REDIS_URL.replace(PASSWORD, "guess"),
    });
    expect([await worker.status, worker.stderr]).toEqual([
      2,
      expect.stringMatching(/WRONGPASS.*Check REDIS_URL/),
    ]);
  });

  it("the API's health check fails while Redis is down", async () => {
    await start(["redis-cli", "-p", "6379", "shutdown"], compose.redis.environment).status;
    expect(await start(compose.api.healthcheck.test.slice(1)).status).toBe(1);
    expect((await service.call("/healthz")).body).toMatchObject({
      status: "down",
      postgres: true,
      redis: false,
    });
  });
});

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
