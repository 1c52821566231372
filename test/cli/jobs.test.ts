import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { join } from "node:path";
import { Job } from "@cubisect/model";
import { describe, expect, it } from "vitest";
import { cubisect, until } from "../service/fixture/process.ts";
import { cli, emptyHome, folders, job, QUICK, repository, start, write } from "./fixture/cli.ts";

const folder = folders();
const env = { CUBISECT_HOME: emptyHome(folder()), CUBISECT_CORES: "1" };

const { folder: repo, commit, git } = repository(folder());
const commits = [1, 2, 3, 4, 5, 6, 7, 8].map((n) => commit(`Count to ${n}`, { count: `${n}\n` }, `v${n}`));
const check = (text) => join(folder({ "check.sh": text }), "check.sh");
const BELOW_5 = 'echo "count $(cat count)"; [ "$(cat count)" -lt 5 ] || exit 9';
const bisect = (script, range = "v1..v8") => [
  "bisect",
  check(script),
  "--repo",
  repo,
  "--commits",
  range,
  QUICK,
  "--no-drill",
];

const listed = async () => JSON.parse((await cli(["jobs", "--json"], env)).stdout).items;
const stored = (id, ...path) => join(env.CUBISECT_HOME, "jobs", id, ...path);

/** Runs an exported script from another folder, with nothing of cubisect. */
const rerun = (script, more = {}) =>
  spawnSync(script, {
    cwd: "/",
    encoding: "utf8",
    env: { PATH: process.env.PATH, REPRO_WORK: folder(), ...more },
  });

describe("a job that spent its budget", () => {
  let first: Job;

  it("is kept, and goes on with the range that it had, though the branch has moved", async () => {
    git("branch", "work", "v8");
    first = await job([...bisect(BELOW_5, "v1..work"), "--max-trials", "3"], env);
    expect(first).toMatchObject({ status: 1, verdict: { kind: "inconclusive" } });
    expect(await job(["show", first.id.slice(0, 6)], env)).toEqual({ ...first, status: 0 });
    git("branch", "--force", "work", "v2");

    const tooSmall = await cli(["resume", first.id, "--max-trials", "3"], env);
    expect([tooSmall.status, tooSmall.stderr]).toEqual([
      2,
      expect.stringContaining("has made 3 trials already"),
    ]);
    const resumed = await job(["resume", first.id, "--max-trials", "50"], env);
    expect(Job.parse(resumed)).toMatchObject({
      id: first.id,
      verdict: { changes: [{ commit: commits[4] }] },
    });
    expect(resumed.trials.slice(0, 3)).toEqual(first.trials);
    expect(await listed()).toMatchObject([
      {
        id: first.id,
        state: "done",
        title: "check.sh",
        culprit: commits[4],
        trialCount: resumed.trials.length,
      },
    ]);
    expect((await cli(["show", first.id, "--markdown"], env)).stdout).toMatch(/^\*\*Regression\.\*\* /);
  });

  it("opens any of its candidates, by a tag too, and says which there are", async () => {
    const { status, stdout } = await cli(
      ["shell", first.id, "--at", "v7", "--", "sh", "-c", "pwd; run-test"],
      env,
    );
    expect([status, stdout]).toEqual([9, "/cubisect/checkout\ncount 7\n"]);
    const unknown = await cli(["shell", first.id, "--at", "v9"], env);
    expect([unknown.status, unknown.stderr]).toEqual([
      2,
      expect.stringMatching(
        new RegExp(`^cubisect: Job ${first.id} has no candidate v9. It has ${commits[0].slice(0, 8)}, .*\n$`),
      ),
    ]);
  });

  it("gives a shell on a terminal one of its own, with job control", () => {
    const command = [...cubisect(), "shell", first.id, "--at", "old"].join(" ");
    const { status, stdout } = spawnSync(
      "script",
      ["--quiet", "--return", "--command", command, "/dev/null"],
      {
        input: 'echo "at $(cat count) on $(tty) with $-"; exit 5\n',
        env: { ...process.env, ...env },
        encoding: "utf8",
      },
    );
    expect([status, stdout]).toEqual([5, expect.stringMatching(/at 4 on \/dev\/pts\/0 with \w*m/)]);
  });

  it("is exported as scripts that need neither cubisect nor the repository", async () => {
    const out = join(folder(), "a report");
    expect((await cli(["export", first.id, out], env)).status).toBe(0);
    renameSync(repo, `${repo}-away`);
    const sides = ["old", "new"].map((side) => rerun(join(out, `${side}.sh`)));
    renameSync(`${repo}-away`, repo);
    expect(sides).toMatchObject([
      { status: 0, stdout: "count 4\n" },
      { status: 9, stdout: "count 5\n" },
    ]);
    expect(rerun(join(out, "old.sh"), { REPRO_REPO: "/nowhere" }).status).toBe(125);
    expect((await cli(["export", first.id, out], env)).stderr).toBe(
      `cubisect: ${out} is not empty. Give a new folder.\n`,
    );
  });
});

it("a job survives kill -9 and a torn line, is run by one process at a time, and can be cancelled from another", async () => {
  const data = folder({ wait: "" });
  const waits = `case $(cat count) in 1|8) ;; *) while [ -e "$CUBISECT_DATA/wait" ]; do sleep 0.1; done;; esac; ${BELOW_5}`;
  const killed = start([...bisect(waits), "--data", data], env);
  const id = await until(() => /This is job (\w+)/.exec(killed.stderr)?.[1]);
  await until(() => readFileSync(stored(id, "1/trials.jsonl"), "utf8").split("\n").length > 2);
  expect((await cli(["resume", id], env)).stderr).toContain(`is still running, in process ${killed.pid}`);
  await killed.stop("SIGKILL");
  appendFileSync(stored(id, "1/trials.jsonl"), '{"number":9,"lev');
  const [summary] = await listed();
  expect(summary).toMatchObject({ id, state: "failed", error: expect.stringContaining("process ended") });

  const rivals = [start(["resume", id], env), start(["resume", id], env)];
  expect(await Promise.race(rivals.map(({ status }) => status))).toBe(2);
  expect(await job(["cancel", id], env)).toMatchObject({
    state: "cancelled",
    trials: { length: summary.trialCount },
  });
  await Promise.all(rivals.map(({ status }) => status));

  rmSync(join(data, "wait"));
  expect((await job(["resume", id], env)).verdict.changes).toMatchObject([{ commit: commits[4] }]);
});

it("a project's uncommitted changes stay as the job saw them, with its patch and its input", async () => {
  const project = repository(folder());
  project.commit("Start", { "word.txt": "good\n", "copy.sh": "false\n" });
  write(project.folder, { "word.txt": "bad\n" });
  const given = folder({
    "mend.patch": "--- a/copy.sh\r\n+++ b/copy.sh\r\n@@ -1 +1 @@\r\n-false\r\n+cp word.txt built\r\n",
    input: "typed\n",
  });
  const { id } = await job(
    [
      ...["sweep", "--repo", project.folder, "--commits", "HEAD,WORKTREE", QUICK, "--match", "is b.d"],
      ...["--build", "sh copy.sh", "--run", 'echo "$(cat) $WHAT is $(cat built)"', "--args", "'$(id)'"],
      ...["--env", "WHAT=it's", "--stdin", join(given, "input"), "--patch", join(given, "mend.patch")],
    ],
    env,
  );
  write(project.folder, { "word.txt": "later\n" });
  expect((await cli(["shell", id, "--at", "WORKTREE", "--", "cat", "built"], env)).stdout).toBe("bad\n");

  const out = join(folder(), "out");
  await cli(["export", id, out], env);
  expect(["old", "new"].map((side) => rerun(join(out, `${side}.sh`)))).toMatchObject([
    { status: 0, stdout: "typed it's is good $(id)\n" },
    { status: 1, stdout: "typed it's is bad $(id)\n" },
  ]);
});

it("a refused job is not kept, and one of a newer format hides no other", async () => {
  const before = readdirSync(stored(""));
  expect((await cli(bisect(BELOW_5, "v1..v99"), env)).status).toBe(2);
  expect(readdirSync(stored(""))).toEqual(before);

  mkdirSync(stored("abcdef"));
  write(stored("abcdef"), { "job.json": '{"format":2}' });
  const { stdout, stderr } = await cli(["jobs"], env);
  expect(stdout.trim().split("\n")).toHaveLength(before.length + 1);
  expect(stderr).toContain("written by a newer cubisect");
});

it("an unknown job gets one message, and no folder is made for it", async () => {
  const out = join(folder(), "out");
  const { status, stderr } = await cli(["export", "../jobs", out], env);
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/^cubisect: There is no job \.\.\/jobs in .*\n$/),
  ]);
  expect(existsSync(out)).toBe(false);
});
