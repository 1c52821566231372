import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { cli, folders, job, QUICK, repository, write } from "./fixture/cli.ts";

const folder = folders();
const check = folder({ "check.sh": "! grep -q bug state" });

/** Eight commits, of which the fourth brings the bug in. */
function history(more = () => ({})) {
  const repo = repository(folder());
  repo.git("config", "uploadpack.allowFilter", "true");
  const commits = [0, 1, 2, 3, 4, 5, 6, 7].map((at) =>
    repo.commit("Go on", { state: `${at < 3 ? "fine" : "bug"} ${at}`, ...more(at) }, `c${at}`),
  );
  return { repo, commits };
}

function clone({ folder: from }, ...options) {
  const to = folder();
  execFileSync("git", ["clone", "--quiet", ...options, `file://${from}`, to]);
  return repository(to);
}

const bisect = (repro, repo, commits) =>
  job(["bisect", QUICK, repro, "--repo", repo.folder, "--commits", commits, "--no-drill"]);

it("clones with the user's GIT_SSH_COMMAND, and with settings from the environment", async () => {
  const { repo, commits } = history();
  const ssh = join(folder({ "ssh.sh": 'for last; do :; done; exec sh -c "$last"' }), "ssh.sh");
  const env = {
    GIT_SSH_COMMAND: `sh ${ssh}`,
    GIT_SSH_VARIANT: "simple",
    GIT_CONFIG_COUNT: "2",
    GIT_CONFIG_KEY_0: "url.ssh://git@localhost/.insteadOf",
    GIT_CONFIG_VALUE_0: "ssh://alias@localhost/alias/",
    GIT_CONFIG_KEY_1: "credential.helper",
    GIT_CONFIG_VALUE_1: "store",
  };
  const url = `ssh://alias@localhost/alias${repo.folder}`;
  const { trials } = await job(["run", check, "--repo", url, "--commits", "c1"], env);
  expect(trials[0].observation.environment.versions.commit).toBe(commits[1]);
});

describe("a partial clone", () => {
  it.each(["blob:none", "tree:0"])(
    "made with %s is filled from its remote, and stays as it is",
    async (filter) => {
      const { repo, commits } = history();
      const partial = clone(repo, `--filter=${filter}`);
      partial.commit("Work in the clone", { notes: "" });
      const packs = () => readdirSync(join(partial.folder, ".git/objects/pack"));
      const before = packs();
      expect((await bisect(check, partial, "c0..main")).verdict.changes).toMatchObject([
        { commit: commits[3] },
      ]);
      expect(packs()).toEqual(before);
    },
  );

  it("is refused by name when its remote is gone", async () => {
    const { repo } = history();
    const partial = clone(repo, "--filter=blob:none");
    rmSync(repo.folder, { recursive: true });
    const result = await cli(["bisect", check, "--repo", partial.folder, "--commits", "c0..main"]);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining("is a partial clone") });
  });
});

it("says that a clone is shallow, and searches all of it once it is not", async () => {
  const { repo, commits } = history();
  const shallow = clone(repo, "--depth=3");
  const { verdict } = await bisect(check, shallow, "..main");
  expect(verdict.changes).toEqual([]);
  expect(verdict.notes.join()).toContain("the clone is shallow");
  shallow.git("fetch", "--unshallow", "--tags");
  expect((await bisect(check, shallow, "..main")).verdict.changes).toMatchObject([{ commit: commits[3] }]);
});

describe("a file in Git LFS", () => {
  const id = createHash("sha256").update("golden\n").digest("hex");
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize 7\n`;
  const movesToLfs = (at) =>
    at < 1
      ? { "data/golden": "golden\n" }
      : { "data/golden": pointer, "data/.gitattributes": "golden filter=lfs -text\n" };
  const compare = folder({ "check.sh": "grep -qs golden data/* && ! grep -q bug state" });

  it("makes a commit untestable if the test opens it, until it is fetched", async () => {
    const { repo, commits } = history(movesToLfs);
    const { verdict, trials } = await bisect(compare, repo, "c0..main");
    expect(verdict.changes).toEqual([]);
    const opened = trials.filter(({ candidate }) => candidate !== commits[0]);
    expect(new Set(opened.map(({ outcome }) => outcome))).toEqual(new Set(["untestable"]));
    expect(opened[0].reason).toContain("data/golden is kept in Git LFS");

    write(repo.folder, { [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: "golden\n" });
    expect((await bisect(compare, repo, "c0..main")).verdict.changes).toMatchObject([{ commit: commits[3] }]);
  });

  it("is only noted if the test has no need of it", async () => {
    const { repo, commits } = history(movesToLfs);
    const { verdict } = await bisect(check, repo, "c0..main");
    expect(verdict.changes).toMatchObject([{ commit: commits[3] }]);
    expect(verdict.notes.join()).toContain("Git LFS");
  });

  it("may be downloaded by the set-up", async () => {
    const { repo } = history(movesToLfs);
    const words = ["--repo", repo.folder, "--commits", "c2", "--setup", "echo golden > data/golden"];
    expect((await job(["run", compare, ...words])).trials).toMatchObject([{ outcome: "pass" }]);
  });

  it("is missed in a checkout that was set up, too", async () => {
    const { repo } = history((at) => ({ ...movesToLfs(at), "include/lib.h": "#include <cstdio>\n" }));
    const main = folder({
      "main.cpp": '#include <lib.h>\nint main() { return !fopen("/cubisect/checkout/data/golden", "r"); }',
    });
    const { trials } = await job([
      "run",
      main,
      "--repo",
      repo.folder,
      "--commits",
      "main",
      "--setup",
      "true",
    ]);
    expect(trials).toMatchObject([{ outcome: "untestable", reason: expect.stringContaining("Git LFS") }]);
  });
});

it("does not take a file that the repository's copy lacks for a pass", async () => {
  const { repo } = history();
  const blob = repo.git("rev-parse", "HEAD:state");
  rmSync(join(repo.folder, ".git/objects", blob.slice(0, 2), blob.slice(2)));
  const { trials } = await job(["run", check, "--repo", repo.folder, "--commits", "main"]);
  expect(trials).toMatchObject([{ outcome: "untestable", reason: expect.stringContaining("lacks state") }]);
});

it("keeps a submodule whose path leads out of the checkout away from the host's files", async () => {
  const [inner, repo, victim] = [repository(folder()), repository(folder()), folder({ precious: "" })];
  const commit = inner.commit("Start", { file: "" });
  const path = `${"../".repeat(12)}${victim.slice(1)}`;
  const object = (words, input) =>
    execFileSync("git", words, { cwd: repo.folder, input, encoding: "utf8" }).trim();
  const modules = object(
    ["hash-object", "-w", "--stdin"],
    `[submodule "s"]\npath = ${path}\nurl = ${inner.folder}\n`,
  );
  const entry = path.split("/").reduceRight((below, name) => {
    return below
      ? `040000 tree ${object(["mktree"], below)}\t${name}\n`
      : `160000 commit ${commit}\t${name}\n`;
  }, "");
  const tree = object(["mktree"], `${entry}100644 blob ${modules}\t.gitmodules\n`);
  repo.git("update-ref", "refs/heads/main", repo.git("commit-tree", tree, "-m", "Start"));
  const { trials } = await job(["run", check, "--repo", repo.folder, "--commits", "main"]);
  expect(trials).toMatchObject([{ outcome: "untestable" }]);
  expect(readdirSync(victim)).toEqual(["precious"]);
});

it("finds the hunk beside a file with a bare carriage return before 'diff --git'", async () => {
  const lines = (bad) => Array.from({ length: 40 }, (_, at) => `${at === 19 && bad ? "bug" : at}\n`).join("");
  const repo = repository(folder());
  for (const bad of [0, 1]) {
    repo.commit(
      "Go on",
      { "a.patch": `x\rdiff --git a/q b/q\r@@ -1 +1 @@\r${bad}\r`, state: lines(bad) },
      `c${bad}`,
    );
  }
  const { verdict } = await job(["bisect", QUICK, check, "--repo", repo.folder, "--commits", "c0..c1"]);
  expect(verdict.changes[0].hunks).toMatchObject([{ file: "state", startLine: 20 }]);
});
