import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { JobPage, Problem, ServiceJob } from "@cubisect/model";
import { createToken } from "@cubisect/store";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import {
  eventsAt,
  type History,
  makeHistory,
  marking,
  patchFor,
  sleeper,
  TestService,
  until,
} from "./fixture/index.ts";

let service: TestService;
let history: History;

beforeAll(async () => {
  service = await TestService.prepare();
  history = makeHistory(join(service.home, "counter"));
  service.env.CUBISECT_REPOS = history.repo;
  await service.serve();
});
afterAll(() => service.close());

const script = (text: string, more = {}) => ({ kind: "run", files: { "check.sh": text }, ...more });
const ran = async (body: object) => service.job(await service.submit(body));
const listed = async (query: string) => JobPage.parse((await service.call(`/api/v1/jobs?${query}`)).body);

describe("a job", () => {
  it("is accepted, followed to its verdict, and stored with its trials", async () => {
    const { status, headers, body } = await service.call("/api/v1/jobs", {
      body: history.failingFrom(5, "sleep 0.2"),
    });
    expect([status, headers.get("location")]).toEqual([202, `/api/v1/jobs/${body.id}`]);

    const events = [];
    for await (const event of eventsAt(`${service.url}/api/v1/jobs/${body.id}/events`)) events.push(event);
    const job = ServiceJob.parse((await service.call(`/api/v1/jobs/${body.id}`)).body);
    expect(events[0].event).toBe("job");
    expect(events.at(-1)).toEqual({ event: "job", data: job });
    const told = events.flatMap(({ data }) => data.trials ?? data.trial ?? []).map(({ number }) => number);
    expect(new Set(told)).toEqual(new Set(job.trials.map(({ number }) => number)));

    expect(job.verdict?.changes).toMatchObject([{ kind: "regression", to: history.commits[5] }]);
    expect(job.trials.find(({ candidate }) => candidate === history.commits[5])).toMatchObject({
      outcome: "fail",
      observation: { stderr: "too many\n", environment: { versions: { commit: history.commits[5] } } },
    });
    // The line is logged after the job is stored, so it may arrive after the job's last event.
    await until(() => new RegExp(`^{.*"jobId":"${job.id}".*"job ended"}$`, "m").test(service.server.stderr));
  });

  it("can come as a form", async () => {
    const form = new FormData();
    form.set("file", new Blob(["\uFEFFecho from a form"]), "check.sh");
    for (const [name, value] of Object.entries({ kind: "run", timeout: "7", drill: "false", match: "12" })) {
      form.set(name, value);
    }
    const job = await service.job((await service.call("/api/v1/jobs", { body: form })).body.id);
    expect(job.request).toMatchObject({ timeout: 7, drill: false, match: "12" });
    expect(job.trials[0].observation.stdout).toBe("from a form\n");
  });

  it("carries binary files, from a form and from JSON, and asks what is unclear", async () => {
    const form = new FormData();
    form.append("file", new Blob(["od -An -tx1 data"]), "check.sh");
    form.append("file", new Blob([Uint8Array.of(255, 0, 13, 10)]), "data");
    form.set("kind", "run");
    const first = await service.job((await service.call("/api/v1/jobs", { body: form })).body.id);
    expect(first.request.binaryFiles).toEqual({ data: "/wANCg==" });
    for (const { trials } of [first, await ran(first.request)]) {
      expect(trials[0].observation.stdout).toBe(" ff 00 0d 0a\n");
    }
    const body = { kind: "run", files: { "a.sh": "true", "b.sh": "false" } };
    expect(await service.call("/api/v1/jobs", { body })).toMatchObject({
      status: 400,
      body: { detail: expect.stringContaining("--entry") },
    });
  });

  it("takes its standard input from what was sent, and never from the service's files", async () => {
    const form = new FormData();
    form.set("file", new Blob(["od -An -tx1"]), "check.sh");
    form.set("stdin", new Blob([Uint8Array.of(255, 0)]), "input.bin");
    form.set("kind", "run");
    const job = await service.job((await service.call("/api/v1/jobs", { body: form })).body.id);
    expect(job.trials[0].observation.stdout).toBe(" ff 00\n");
    const { body } = await service.call("/api/v1/jobs", { body: script("cat", { stdin: "/etc/hostname" }) });
    expect(body).toMatchObject({
      status: 400,
      detail: expect.stringContaining("not among the files that were sent"),
    });
  });

  it("is made once for one Idempotency-Key, however many ask at once", async () => {
    const send = (text: string) =>
      service.call("/api/v1/jobs", { body: script(text), headers: { "idempotency-key": "nightly-7" } });
    const answers = await Promise.all(Array.from({ length: 5 }, () => send("true")));
    expect(new Set(answers.map(({ status, body }) => `${status} ${body.id}`)).size).toBe(1);
    expect((await send("false")).status).toBe(422);
  });

  it("keeps output that Postgres has no text for", async () => {
    const job = await ran(script(String.raw`printf 'a\0b\377' >&2; exit 1`));
    expect(job.state).toBe("done");
    expect(job.trials[0].observation.stderr).toBe("a\0b\uFFFD");
    const light = await service.call(`/api/v1/jobs/${job.id}?output=false`);
    expect(light.body.trials[0].observation.stderr).toBe("");
    expect((await service.call(`/api/v1/jobs/${job.id}/trials/1`)).body).toEqual(job.trials[0]);
  });

  it("fails with the reason when its range does not exist", async () => {
    const job = await ran({ ...history.failingFrom(5), commits: "v9..main" });
    expect(job).toMatchObject({ state: "failed", error: expect.stringContaining("v9") });
  });

  it("says that no worker has the GPU that it asks for", async () => {
    const id = await service.submit(script("true", { gpu: "Voodoo2" }));
    expect(await service.job(id, () => true)).toMatchObject({
      state: "queued",
      waiting: "No worker has a GPU that matches Voodoo2.",
    });
    expect((await service.call(`/api/v1/jobs/${id}/cancel`, { method: "POST" })).body.state).toBe(
      "cancelled",
    );
  });

  it("leaves no process once it is cancelled", async () => {
    const { command, pids } = sleeper();
    const id = await service.submit(script(`trap '' TERM; setsid ${command} & ${command}`));
    await until(() => pids().length === 2);
    expect((await service.call("/api/v1/workers")).body.items[0].doing).toMatchObject([{ jobId: id }]);
    await service.call(`/api/v1/jobs/${id}/cancel`, { method: "POST" });
    await until(() => pids().length === 0);
    expect(await service.job(id)).toMatchObject({ state: "cancelled", trials: [], verdict: null });
  });

  it("is whole for a reader of many pages, while others have stopped reading it", async () => {
    const { id, trials } = await ran(script("true"));
    const { db } = await service.store();
    await db.$executeRaw`
      INSERT INTO "Trial" SELECT "jobId", n, jsonb_set(trial::jsonb, '{number}', to_jsonb(n))::text,
        jsonb_build_object('stdout', repeat('é', 10000), 'stderr', '')::text
      FROM "Trial", generate_series(${trials.length + 1}::int, 600) n WHERE "jobId" = ${id} AND number = 1`;
    const leave = new AbortController();
    onTestFinished(() => leave.abort());
    const path = `/api/v1/jobs/${id}`;
    await Promise.all(
      [path, `${path}/events`].map((one) => fetch(service.url + one, { signal: leave.signal })),
    );
    const { body } = await service.call(path);
    expect(body.trials.map(({ number }) => number)).toEqual(Array.from({ length: 600 }, (_, at) => at + 1));
    for await (const event of eventsAt(`${service.url}${path}/events`)) expect(event.data).toEqual(body);
  });

  it("stays as it is when it is cancelled too late", async () => {
    const job = await ran(script("true"));
    expect((await service.call(`/api/v1/jobs/${job.id}/cancel`, { body: {} })).body).toEqual(job);
  });

  it("is resumed, shown and exported from the command line, by its submitter alone", async () => {
    const { id, trials } = await ran({ ...history.failingFrom(5), maxTrials: 3 });
    const stranger = await createToken(await service.store(), "stranger", "submitter");
    const refused = await service.call(`/api/v1/jobs/${id}/resume`, { method: "POST", token: stranger });
    expect(refused.status).toBe(403);

    const cli = async (...words: string[]) => {
      const command = service.command([...words, "--server", service.url]);
      return { status: await command.status, stdout: command.stdout, stderr: command.stderr };
    };
    const resumed = JSON.parse((await cli("resume", id, "--max-trials", "40", "--json")).stdout);
    expect(resumed).toMatchObject({ id, state: "done", verdict: { changes: [{ to: history.commits[5] }] } });
    expect(resumed.trials.slice(0, 3)).toEqual(trials);
    expect((await cli("jobs", "--limit", "1")).stdout).toMatch(new RegExp(`${id} .* regression at `));
    expect((await cli("show", id, "--markdown")).stdout).toContain(`${service.url}/jobs/${id}`);
    expect(await cli("cancel", "abc")).toMatchObject({
      status: 2,
      stderr: "cubisect: There is no job abc.\n",
    });

    const out = join(service.home, "exported");
    await cli("export", id, out);
    const env = { PATH: process.env.PATH, REPRO_WORK: join(out, "work") };
    expect(["old.sh", "new.sh"].map((name) => spawnSync(join(out, name), { env }).status)).toEqual([0, 1]);
  });

  it("sees none of the service's settings, files or sockets", async () => {
    const job = await ran(script(`env; cat /proc/*/environ; ls -R ${service.home}/service; true`));
    expect(job.trials[0].observation.stdout).toContain("PATH=");
    expect(job.trials[0].observation.stdout).not.toMatch(/admin-token|redis\.sock|PGSQL/);
  });
});

describe("a project's own build and test", () => {
  const atTip = () => ({ kind: "run", repo: history.repo, commits: "main" });

  it("is bisected from the command line with no reproducer, and listed by its command", async () => {
    const { repo, commits } = history;
    const patch = join(service.home, "pad.patch");
    writeFileSync(patch, patchFor(7));
    const command = service.command([
      ...[
        "bisect",
        "--server",
        service.url,
        "--repo",
        repo,
        "--commits",
        `${commits[4]}..main`,
        "--no-drill",
      ],
      ...["--build", "cp number built", "--run", "[ $(cat built) -lt 6 ]", "--patch", patch],
    ]);
    expect(await command.status).toBe(0);
    expect(command.stdout).toMatch(new RegExp(`Regression.*${commits[6].slice(0, 8)}`, "s"));
    const lineOf = (at) =>
      command.stderr.split("\n").find((line) => line.includes(`${commits[at].slice(0, 8)}  `));
    expect(lineOf(4)).toContain("pad.patch did not apply");
    expect(lineOf(7)).not.toContain("did not apply");
    expect((await listed("q=cp+built+pad.patch")).items).toMatchObject([{ title: "[ $(cat built) -lt 6 ]" }]);
  });

  it.each(["patch", "file"])("comes as a form whose only file is a patch, in the field %s", async (field) => {
    const form = new FormData();
    for (const [name, value] of Object.entries({ ...atTip(), build: "grep -x 07 number" }))
      form.set(name, value);
    form.set("patch", "pad.patch");
    form.set(field, new Blob([patchFor(7)]), "pad.patch");
    const { verdict, trials } = await service.job(
      (await service.call("/api/v1/jobs", { body: form })).body.id,
    );
    expect(verdict.kind).toBe("never-fails");
    expect(trials[0].observation.patches).toEqual([{ name: "pad.patch", applied: true }]);
  });

  it("is inspected with no files, and with none of a post's", async () => {
    const post = "Fine in CUDA 12.4, not in 12.6.\n```cuda\nint main() {}\n```";
    const options = { repo: history.repo, commits: "v1..main", test: "sort" };
    for (const files of [undefined, { "post.md": post }]) {
      const { body } = await service.call("/api/v1/inspect", { body: { ...options, files } });
      expect([body.reproducers, body.options, body.missing]).toEqual([[], options, []]);
    }
  });

  it("has no network, and sees nothing of the service", async () => {
    const { port } = new URL(service.url);
    const look = `{ (: </dev/tcp/127.0.0.1/${port}) 2>/dev/null && echo online || echo offline; env; ls -R ${service.home}/service; true; }`;
    const { trials } = await ran({ ...atTip(), build: `${look} > seen`, run: `cat seen; ${look}` });
    const { stdout } = trials[0].observation;
    expect(stdout.match(/^o\w+line$/gm)).toEqual(["offline", "offline"]);
    expect(stdout).not.toMatch(/admin-token|redis\.sock|PGSQL/);
  });

  it("shares a compiler cache with its submitter's other jobs, and with nobody else's", async () => {
    const other = await createToken(await service.store(), "other", "submitter");
    const seenBy = async (mark, token?) =>
      (await service.job(await service.submit({ ...atTip(), ...marking(mark) }, token))).trials[0].observation
        .stdout;
    expect([await seenBy("a"), await seenBy("b", other), await seenBy("c")]).toEqual(["", "", "mark-a\n"]);
  });
});

describe("the list", () => {
  it("is paged, newest first, and searched by plain words", async () => {
    const ids = [];
    for (const name of ["100%_a.sh", "100%_b.sh", "100%_c.sh", "1000a.sh"]) {
      ids.push(await service.submit({ kind: "run", files: { [name]: "true" } }));
    }
    const first = await listed("q=100%25_&limit=2");
    const second = await listed(`q=100%25_&limit=2&cursor=${first.nextCursor}`);
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual([ids[2], ids[1], ids[0]]);
    expect(second.nextCursor).toBeNull();
  });

  it("finds a job by its culprit, and the jobs that share it", async () => {
    const [one, other] = await Promise.all([ran(history.failingFrom(2)), ran(history.failingFrom(2, ":"))]);
    const found = await listed(`verdict=regression&q=${history.commits[2].slice(0, 12).toUpperCase()}`);
    expect(found.items.map(({ id }) => id).sort()).toEqual([one.id, other.id].sort());
    const related = await service.call(`/api/v1/jobs/${one.id}/related`);
    expect(related.body.items[0]).toMatchObject({ id: other.id, shares: ["culprit", "failure"] });
  });

  it("does not relate jobs that only exit alike", async () => {
    const endingWith = (script) => ran({ kind: "run", files: { "check.sh": script } });
    const scripts = ["exit 1", "false", "echo 'FAIL: scan'; exit 1", "echo 'FAIL: scan'; exit 2"];
    const [silent, , named, same] = await Promise.all(scripts.map(endingWith));
    const relatedTo = async ({ id }) => (await service.call(`/api/v1/jobs/${id}/related`)).body.items;
    expect(await relatedTo(silent)).toEqual([]);
    expect(await relatedTo(named)).toMatchObject([{ id: same.id, shares: ["failure"] }]);
  });

  it("can be followed", async () => {
    let id: string | undefined;
    for await (const { event, data } of eventsAt(`${service.url}/api/v1/events`)) {
      if (event === "refresh") id ??= await service.submit(script("true"));
      if (event !== "summary" || data.id !== id || data.state !== "done") continue;
      expect(data).toMatchObject({ title: "check.sh", trialCount: 1, verdict: { kind: "never-fails" } });
      break;
    }
  });
});

describe("bad input", () => {
  const json = { "content-type": "application/json" };
  it.each([
    ["no files", { body: { toolkit: "12.0..13.2" } }, 400, /"files"/],
    ["an empty file", { body: script("") }, 400, /empty/],
    ["an unknown option", { body: script("true", { tolkit: "12" }) }, 400, /no option tolkit/],
    ["a file outside its folder", { body: { kind: "run", files: { "../x.sh": "true" } } }, 400, /x\.sh/],
    ["a version that is an option", { body: script("true", { toolkit: "--help" }) }, 400, /dash/],
    ["a pattern that could stall", { body: script("true", { match: "(a+)\\1" }) }, 400, /RE2/],
    ["broken JSON", { body: "{", headers: json }, 400, /JSON/],
    [
      "a form as curl -d sends it",
      { body: "a=b", headers: { "content-type": "application/x-www-form-urlencoded" } },
      415,
      /Content-Type: application\/json/,
    ],
    ["a form with no file", { body: new FormData() }, 400, /no file/],
    ["a large reproducer", { body: script("#".repeat(9 * 2 ** 20)) }, 400, /8 MiB/],
    [
      "a file that is also a folder",
      { body: { files: { "a.sh": "true", "a.sh/b": "" } } },
      400,
      /both a file/,
    ],
    [
      "a binary file inside another file",
      { body: script("true", { binaryFiles: { "check.sh/b": "AA==" } }) },
      400,
      /both a file/,
    ],
    ["a name of 402 bytes", { body: { files: { [`${"€".repeat(133)}.sh`]: "true" } } }, 400, /255 bytes/],
    ["501 files", { body: { files: { ...Array(501).fill("true") } } }, 413, /500 files/],
    ["a timeout of a year", { body: script("true", { timeout: 365 * 86_400 }) }, 403, /21600 seconds/],
    ["a huge body", { body: script("#".repeat(33 * 2 ** 20)) }, 413, /32 MiB/],
  ])("%s is refused with a problem document", async (_, call, status, detail) => {
    const answer = await service.call("/api/v1/jobs", call);
    expect(answer.headers.get("content-type")).toContain("application/problem+json");
    expect(Problem.parse(answer.body)).toMatchObject({ status, detail: expect.stringMatching(detail) });
  });

  it.each([
    ["/api/v1/jobs/nothing", 404],
    ["/api/v1/jobs/nothing/events", 404],
    ["/api/v1/jobs/a%00b", 400],
    ["/api/v1/jobs/%ff", 400],
    ["/api/v1/jobs?cursor=abc", 400],
    ["/api/v1/jobs?limit=100000", 400],
    ["/api/v1/jobs?q=%00", 400],
    ["/api/v1/versions?source=--help", 400],
    ["/api/v1/nothing", 404],
  ])("GET %s gives %i", async (path, status) => {
    const answer = await service.call(path);
    expect([answer.status, Problem.parse(answer.body).status]).toEqual([status, status]);
  });
});

describe("the service", () => {
  it("tries another reading of a report where its own cannot be planned", async () => {
    const { commits, ...rest } = history.failingFrom(5);
    const backwards = commits.split("..").reverse().join("..");
    const { verdict } = await ran({ ...rest, commits: backwards, drill: false, readings: [{ commits }] });
    expect(verdict).toMatchObject({ kind: "regression", reading: { commits } });
  });

  it("inspects a post without running it", async () => {
    const post = "It fails:\n\n```cuda\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n```\n";
    const { body } = await service.call("/api/v1/inspect", {
      body: { files: { "post.md": post } },
      token: null,
    });
    expect(body.reproducers).toMatchObject([{ language: "cuda" }]);
  });

  it("describes its routes from their schemas", async () => {
    const { paths } = (await service.call("/openapi.json")).body;
    const submit = paths["/api/v1/jobs"].post;
    expect(submit.requestBody.content["application/json"].schema.properties).toHaveProperty("buildOnly");
    for (const { post } of ["jobs", "inspect", "watches"].map((name) => paths[`/api/v1/${name}`])) {
      const { properties, required = [] } = post.requestBody.content["application/json"].schema;
      expect(properties).toHaveProperty("test");
      expect(required).not.toContain("files");
    }
    expect(submit.security).toEqual([{ token: [] }]);
    expect(paths["/api/v1/jobs/{id}/events"].get.responses[200].content).toHaveProperty("text/event-stream");
  });

  it("reports its health and its metrics", async () => {
    await ran(script("true"));
    expect((await service.call("/healthz")).body).toEqual({
      status: "ok",
      postgres: true,
      redis: true,
      workers: 1,
    });
    const { body } = await service.call("/metrics");
    expect(body).toMatch(/^cubisect_jobs{state="done"} [1-9]/m);
    expect(body).toMatch(/^cubisect_workers{state="online"} 1$/m);
  });

  it("bisects real toolkits, and has the answer after a restart", async () => {
    const files = { "clock.cu": "int main() { return cudaDeviceProp{}.clockRate; }" };
    const job = await ran({ files, toolkit: "12.9.86,13.0.88", buildOnly: true, drill: false });
    expect(job.verdict?.changes).toMatchObject([{ kind: "regression", from: "12.9.86", to: "13.0.88" }]);
    expect((await service.call("/api/v1/versions?source=toolkit")).body.items).toContain("12.9.86");

    const servers = [service.pidOf("postgres"), service.pidOf("redis")];
    expect(await service.server.stop("SIGTERM")).toBe(0);
    for (const pid of servers) expect(() => process.kill(pid, 0)).toThrow("ESRCH");
    await service.serve();
    expect(await service.job(job.id)).toEqual(job);
  });
});
