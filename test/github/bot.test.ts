import { Bot, botSettingsFrom } from "@cubisect/github";
import { cancelJob, openLog, readJob, Store } from "@cubisect/store";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { type Servers, startServers } from "../../apps/cli/src/service/embedded/servers.ts";
import { zipOf } from "../../packages/intake/src/testing/archives.ts";
import { copyEmptyCluster } from "../service/fixture/cluster.ts";
import { SHARED_HOME, TestService } from "../service/fixture/index.ts";
import { StandIn } from "./fixture/stand-in.ts";

// No worker runs here, and the bot takes a step only when a test lets it.

const program = (number) => `int main() { return ${number}; }\n`;
const report = (number = 0) =>
  `It works with CUDA 12.4 and fails with CUDA 12.8.\n\n\`\`\`cuda\n${program(number)}\`\`\`\n`;

let service: TestService;
let servers: Servers;
let store: Store;
let github: StandIn;
let bot: Bot;

beforeAll(async () => {
  service = await TestService.prepare();
  await copyEmptyCluster(SHARED_HOME, service.home);
  const log = openLog({ CUBISECT_LOG: "silent" });
  servers = await startServers(service.env, log);
  store = await Store.open(servers, log);
  store.policy.repos = ["https://example.com/"];
});
afterAll(async () => {
  await store.close();
  await servers.stop();
  await service.close();
});
beforeEach(async () => {
  await store.db.$executeRaw`TRUNCATE "Summons", "Job" CASCADE`;
  github = await StandIn.start();
  bot = newBot();
  github.hook = (delivery) => bot.receive(delivery).then(() => 202);
});
afterEach(() => {
  github.close();
  expect(github.faults).toEqual([]);
});

const newBot = (isPrivate = false) => new Bot(botSettingsFrom(github.settings), { store, isPrivate });
const said = (issue) => github.botComments(issue).map(({ body }) => body);
const jobs = async () =>
  Promise.all(
    (await store.db.job.findMany({ orderBy: { serial: "asc" } })).map(({ id }) => readJob(store, id)),
  );
const requests = async () => (await jobs()).map(({ request }) => request);

/** Lets the bot do all that is due. */
async function settle() {
  while (await bot.attend());
}

/** Lets it do all that it has put off, too. */
async function later() {
  await store.db.summons.updateMany({ data: { dueAt: new Date(0) } });
  await settle();
}

async function ask(issue, body = "/cubisect", login = "maintainer") {
  const comment = await github.comment(issue, login, body);
  await settle();
  return comment;
}

async function label(issue, name, login = "maintainer") {
  await github.send(
    github.delivery(issue.pull ? "pull_request.labeled" : "issues.labeled", issue, login, {
      label: { name },
    }),
  );
  await settle();
}

describe("what starts a job", () => {
  it("a comment, with no options where the report has it all", async () => {
    const issue = github.open(report());
    const comment = await ask(issue);
    expect(await requests()).toMatchObject([
      { kind: "bisect", toolkit: "12.4..12.8", files: { "repro.cu": program(0) } },
    ]);
    expect([...comment.emoji]).toEqual(["eyes"]);
    expect(said(issue)).toEqual([expect.stringContaining("**Queued**, at position 1.")]);
  });

  it("a command in a new issue, whose options win", async () => {
    const issue = github.open(`${report()}\n/cubisect sweep --toolkit 12.0,13.0`);
    await github.send(github.delivery("issues.opened", issue, "owner"));
    await settle();
    expect(await requests()).toMatchObject([{ kind: "sweep", toolkit: "12.0,13.0" }]);
    expect([...issue.emoji]).toEqual(["eyes"]);
  });

  it("the configured label and no other, put on by someone who may write", async () => {
    github.config = "label: Needs Bisection";
    const issue = github.open(report());
    await label(issue, "cubisect");
    await label(issue, "needs bisection", "reporter");
    expect([await requests(), said(issue)]).toEqual([[], []]);
    await label(issue, "needs bisection");
    expect(await requests()).toHaveLength(1);
  });

  it("not an edit, a bot, a quotation or a transfer", async () => {
    const issue = github.open(report());
    const comment = github.write(issue.number, "maintainer", "/cubisect");
    await github.send(github.delivery("issue_comment.edited", issue, "maintainer", { comment }));
    await github.send(
      github.delivery("issues.opened", github.open("/cubisect"), "maintainer", { changes: {} }),
    );
    await ask(issue, "/cubisect", "other[bot]");
    await ask(issue, "> /cubisect\n\nDid that work?");
    expect(github.deliveries.map(({ record }) => record.status_code)).toEqual([202, 202, 202, 202]);
    expect(github.calls).toEqual([]);
  });

  it("nobody without write access, and the thread is told only once", async () => {
    const issue = github.open(report());
    await ask(issue, "/cubisect", "reporter");
    const comment = await ask(issue, "/cubisect --no-such-option", "stranger");
    expect(await requests()).toEqual([]);
    expect([...comment.emoji]).toEqual(["confused"]);
    expect(said(issue)).toEqual([expect.stringContaining("write access")]);
  });

  it("a private repository only on a private service", async () => {
    github.repository.private = true;
    const issue = github.open(report());
    await ask(issue);
    expect([await requests(), said(issue)]).toEqual([[], [expect.stringContaining("CUBISECT_PRIVATE")]]);
    bot = newBot(true);
    await ask(issue);
    expect(await requests()).toHaveLength(1);
  });

  it("one job for a delivery that comes again, or for the same request while it is under way", async () => {
    const issue = github.open(report());
    await ask(issue);
    await label(issue, "cubisect");
    await cancelJob(store, (await jobs())[0].id);
    await settle();
    await github.send(github.deliveries[0].delivery);
    await settle();
    expect([(await jobs()).length, said(issue).length]).toEqual([1, 1]);
  });
});

describe("what is run", () => {
  it("the text as it stood when the bot was asked", async () => {
    const issue = github.open(report(1));
    const earlier = github.write(issue.number, "reporter", "Thanks!");
    const command = await github.comment(issue, "maintainer", "/cubisect --reproducer 2");
    await github.comment(issue, "maintainer", "/cubisect");
    issue.body = report(2);
    github.edit(earlier.id, report(3));
    github.edit(command.id, report(4));
    github.write(issue.number, "reporter", report(5));
    await settle();
    expect(await requests()).toMatchObject([{ files: { "repro.cu": program(1) } }]);
    expect(said(issue)).toEqual([
      expect.stringMatching(/from 1 to 1.*edited after/),
      expect.stringContaining("edited after"),
    ]);
  });

  it("a reproducer from a later page of the thread", async () => {
    const issue = github.open("Something is wrong.");
    for (let count = 0; count < 120; count++) github.write(issue.number, "reporter", "Any news?");
    github.write(issue.number, "reporter", report(6));
    await ask(issue);
    expect(await requests()).toMatchObject([{ files: { "repro.cu": program(6) } }]);
  });

  it("the asker's own reproducer before the report's, and never one from a bot", async () => {
    const issue = github.open(report(1));
    await ask(issue, `Smaller:\n${report(2)}\n/cubisect`);
    const other = github.open("It fails.");
    github.write(other.number, "other[bot]", report(3));
    await ask(other);
    expect(await requests()).toMatchObject([{ files: { "repro.cu": program(2) } }]);
    expect(said(other)).toEqual([expect.stringContaining("A complete program is missing")]);
  });

  it("the repository's own test, with nothing of the report's", async () => {
    github.config = "build: cmake --workflow ci\nflags: -G";
    for (const body of [`${report()}\nnvcc -O2 repro.cu`, "It fails."])
      await ask(github.open(body), "/cubisect bisect --commits v1..main --test sort");
    const [withCode, without] = await requests();
    expect(withCode).toEqual(without);
    expect(withCode).toMatchObject({
      repo: github.repository.clone_url,
      test: "sort",
      build: "cmake --workflow ci",
      flags: [],
    });
  });

  it("no patch that the thread does not hold", async () => {
    const issue = github.open(report());
    await ask(issue, "/cubisect --commits v1..main --patch fix.patch");
    expect([await requests(), said(issue)]).toEqual([[], [expect.stringContaining("no code block named")]]);
  });

  it("the repository's defaults, where neither the command nor the report says", async () => {
    github.config = "\ufeffpackage: julia:CUDA\r\nflags: --check-bounds=no\r\ngpu: H100\r\ntimeout: 20\r\n";
    const issue = github.open("Fine in v5.7.3, broken in v5.8.0.\n```julia\nusing Flux\nFlux.gpu([1])\n```");
    await ask(issue, "/cubisect --timeout 60");
    expect(await requests()).toMatchObject([
      { package: ["julia:CUDA@5.7.3..5.8.0"], flags: ["--check-bounds=no"], gpu: "H100", timeout: 60 },
    ]);
  });

  it("a pull request from where it left its base, unless it has been pushed to since", async () => {
    github.config = "include: [include]";
    const pull = {
      base: "b".repeat(40),
      mergeBase: "a".repeat(40),
      head: "c".repeat(40),
      pushedAt: github.now(),
    };
    const issue = github.open(report(), { pull });
    await label(issue, "cubisect");
    await ask(issue, "/cubisect run");
    await github.comment(issue, "maintainer", "/cubisect --no-drill");
    pull.pushedAt = github.now();
    await settle();
    expect(await requests()).toMatchObject([
      {
        repo: github.repository.clone_url,
        commits: `${pull.mergeBase}..${pull.head}`,
        include: ["include"],
        toolkit: "12.8",
      },
      { kind: "run", commits: pull.head },
    ]);
    expect(said(issue).at(-1)).toContain("pushed to since you asked");
  });

  it.each([
    ["an unknown option", "/cubisect --tolkit 12.0..12.4", undefined, "--toolkit"],
    [
      "a repository that the service may not clone",
      "/cubisect --repo /srv/git --commits a..b",
      undefined,
      "CUBISECT_REPOS",
    ],
    ["a broken file of defaults", "/cubisect", "gpus: H100", "cubisect.yml"],
  ])("nothing for %s, which is named", async (_, command, config, cause) => {
    github.config = config;
    const issue = github.open(report());
    await ask(issue, command);
    expect([await requests(), said(issue)]).toEqual([[], [expect.stringContaining(cause)]]);
  });
});

describe("the comment", () => {
  it("follows the job, and is not written again while nothing changes", async () => {
    const [first, second] = [github.open(report()), github.open(report())];
    await ask(first);
    await ask(second);
    await later();
    expect(github.calls).not.toContain("issues/update-comment");
    expect(said(second)[0]).toContain("position 2");

    await ask(first, "/cubisect cancel", "reporter");
    expect((await jobs())[0].state).toBe("queued");
    await ask(first, "/cubisect cancel");
    await later();
    expect(said(first)[0]).toContain("**Cancelled.**");
    expect(said(second)).toEqual([expect.stringContaining("position 1")]);

    await store.db.job.updateMany({ where: { state: "queued" }, data: { state: "running" } });
    await later();
    expect(said(second)).toEqual([expect.stringContaining("**Running.**")]);
  });

  it("gives help to anyone, once", async () => {
    const issue = github.open("");
    await ask(issue, "/cubisect help", "stranger");
    await ask(issue, "/cubisect --help");
    await ask(issue, "/cubisect cancel");
    expect(said(issue)).toEqual([expect.stringContaining("--build-only"), expect.stringContaining("No job")]);
  });

  it("is posted anew if it was deleted, and a stranger's copy is not taken for it", async () => {
    const issue = github.open(report());
    await ask(issue);
    const [comment] = github.botComments(issue);
    const copy = github.write(issue.number, "stranger", comment.body);
    github.remove(comment);
    await ask(issue, "/cubisect cancel");
    expect(said(issue)).toEqual([expect.stringContaining("**Cancelled.**")]);
    expect(copy.body).toContain("**Queued**");
  });

  it("is not doubled when GitHub posts it and then fails to say so", async () => {
    const issue = github.open(report());
    github.trouble("issues/create-comment", 502, { done: true });
    await ask(issue);
    await later();
    expect(said(issue)).toHaveLength(1);
  });

  it("is not doubled, nor the job, when the bot dies right after submitting", async () => {
    const issue = github.open(report());
    await github.comment(issue, "maintainer", "/cubisect");
    await bot.attend();
    await store.db.summons.updateMany({ data: { jobId: null } });
    github.config = "timeout: 5";
    await Promise.all([settle(), newBot().attend()]);
    await settle();
    expect([(await jobs()).length, said(issue).length]).toEqual([1, 1]);
  });
});

describe("trouble at GitHub", () => {
  it("an outage of any length loses no verdict", async () => {
    const issue = github.open(report());
    await ask(issue);
    await store.db.summons.updateMany({ data: { failures: 1000 } });
    github.trouble("issues/update-comment", 503);
    await cancelJob(store, (await jobs())[0].id);
    await later();
    expect(said(issue)[0]).toContain("**Queued**");
    await later();
    expect(said(issue)).toEqual([expect.stringContaining("**Cancelled.**")]);
  });

  it("a thread's commands keep their order through it", async () => {
    const issue = github.open(report());
    github.trouble("issues/list-comments", 500);
    await ask(issue);
    await ask(issue, "/cubisect cancel");
    await later();
    expect(await jobs()).toMatchObject([{ state: "cancelled" }]);
  });

  it.each([
    [429, { "retry-after": "3000" }],
    [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.ceil(Date.now() / 1000) + 3600) }],
  ])("a rate limit (%i) stops all calls for as long as it says", async (status, headers) => {
    const [first, second] = [github.open(report()), github.open(report())];
    github.trouble("issues/create-comment", status, { headers });
    await ask(first);
    const calls = github.calls.length;
    await ask(second);
    expect(github.calls).toHaveLength(calls);
    const { dueAt } = await store.db.summons.findFirst({ where: { limited: true } });
    expect(dueAt - Date.now()).toBeGreaterThan(2000_000);
    await later();
    expect([said(first).length, said(second).length]).toEqual([1, 1]);
  });

  it("a token that has expired is replaced", async () => {
    const issue = github.open(report());
    await ask(issue);
    github.tokens.clear();
    await ask(issue, "/cubisect cancel");
    await later();
    expect(said(issue)).toEqual([expect.stringContaining("**Cancelled.**")]);
  });

  it("an issue that is gone is given up in the end", async () => {
    github.trouble("issues/list-comments", 410);
    await github.comment(github.open(report()), "maintainer", "/cubisect");
    await store.db.summons.updateMany({ data: { failures: 1000 } });
    await settle();
    expect(await store.db.summons.findMany()).toMatchObject([{ open: false }]);
  });
});

describe("what a thread links to", () => {
  const VERSIONS = "It works with CUDA 12.4 and fails with CUDA 12.8.";
  const ID = "0123456789abcdef0123456789abcdef";
  const gist = (updated_at) => {
    github.gists[ID] = { updated_at, files: { "a.cu": { content: program(3), truncated: false } } };
    return `${github.url}/gist/someone/${ID}`;
  };

  it("an archive is the reproducer, and a log gives the error", async () => {
    const archive = github.attach("bug.zip", await zipOf([{ name: "bug/a.cu", text: program(1) }]));
    await ask(github.open(`${VERSIONS} ${archive} ${github.attach("build.log", "a.cu(1): error: no\n")}`));
    expect(await requests()).toMatchObject([
      { toolkit: "12.4..12.8", files: { "a.cu": program(1) }, reportedError: "error: no", buildOnly: true },
    ]);
  });

  it("a header completes the code of the post", async () => {
    const header = github.attach("cell.cuh.txt", "struct Cell {};\n");
    await ask(github.open(`${VERSIONS} ${header}\n\`\`\`cuda\n#include "cell.cuh"\n${program(2)}\`\`\``));
    expect(await requests()).toMatchObject([{ files: { "cell.cuh": "struct Cell {};\n" } }]);
  });

  it("a gist is the reproducer", async () => {
    await ask(github.open(`${VERSIONS} ${gist("2020-01-01T00:00:00Z")}`));
    expect(await requests()).toMatchObject([{ files: { "a.cu": program(3) } }]);
  });

  it.each([
    ["was changed after the command", () => gist("2099-01-01T00:00:00Z")],
    ["32 MiB", () => github.attach("a.cu", Buffer.alloc(32 * 2 ** 20 + 1, " "))],
    ["GitHub answered 404", () => `${github.url}/user-attachments/files/9/gone.zip`],
  ])("the reply says why nothing was fetched: %s", async (reason, link) => {
    const issue = github.open(`${VERSIONS} ${link()}`);
    await ask(issue);
    expect([await requests(), said(issue)]).toEqual([[], [expect.stringContaining(reason)]]);
  });

  it("a redirect to another host is not followed", async () => {
    const other = await StandIn.start();
    onTestFinished(() => other.close());
    other.files["/a.cu"] = program(4);
    github.files["/user-attachments/files/1/a.cu"] = { redirect: `${other.url}/a.cu` };
    const issue = github.open(`${VERSIONS} ${github.url}/user-attachments/files/1/a.cu`);
    await ask(issue);
    expect([await requests(), said(issue)]).toEqual([
      [],
      [expect.stringContaining("leads away from GitHub")],
    ]);
  });

  it("commits are those of the issue's repository", async () => {
    await ask(github.open(`Good: 1a2b3c4, bad: 5d6e7f8.\n\`\`\`cuda\n${program(5)}\`\`\``));
    expect(await requests()).toMatchObject([
      { repo: github.repository.clone_url, commits: "1a2b3c4..5d6e7f8" },
    ]);
  });
});
