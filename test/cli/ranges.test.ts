import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { cubisect } from "../service/fixture/process.ts";
import { cli, folders, HOME, job, repository, write } from "./fixture/cli.ts";

const folder = folders();
const check = folder({ "check.sh": "! grep -rqs bad src config" });

describe("a history of nine days", () => {
  const repo = repository(folder());
  const days = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((day) => {
    process.env.GIT_COMMITTER_DATE = `2025-01-0${day}T12:00:00Z`;
    const files = day % 4 === 1 ? { "docs/a.md": `${day}` } : { [day === 7 ? "src/b" : "src/a"]: `${day}` };
    const commit = repo.commit(`Day ${day}`, { ...files, ...(day === 7 && { config: "bad" }) }, `day${day}`);
    delete process.env.GIT_COMMITTER_DATE;
    return commit;
  });
  const words = (commits, ...more) => [
    "bisect",
    check,
    "--repo",
    repo.folder,
    "--commits",
    commits,
    "--no-drill",
    ...more,
  ];
  const tested = ({ trials }) => new Set(trials.map(({ candidate }) => days.indexOf(candidate) + 1));

  it("takes in the commits of both dates, and says which the ends are", async () => {
    const { verdict } = await job(words("2025-01-07..2025-01-07"));
    expect(verdict.changes).toMatchObject([{ commit: days[6] }]);
    expect(verdict.notes).toEqual(
      [5, 6].map(
        (at) => `2025-01-07 meant commit ${days[at].slice(0, 8)} (2025-01-0${at + 1}, Day ${at + 1}).`,
      ),
    );
  });

  it("tests only what touches a path, and the parent of that", async () => {
    const found = await job(words("day1..day9", "--path", "src/b"));
    expect(found.verdict.changes).toMatchObject([{ commit: days[6] }]);
    expect(tested(found)).toEqual(new Set([1, 6, 7, 9]));
  });

  it("searches on where the change is not in the path, and says how long it has left", async () => {
    const { stdout, stderr } = await cli(words("day1..day9", "--path", "docs", "--json"));
    const { verdict } = JSON.parse(stdout);
    expect(stderr).toMatch(/^The job has about \d+ (s|min) left\.$/m);
    expect(verdict.changes).toMatchObject([{ commit: days[6] }]);
    expect(verdict.notes.join()).toContain("do not touch docs");
  });

  it("never tests skipped commits, and keeps them as suspects", async () => {
    const found = await job(words("day1..day9", "--skip", "day5..day7", "--skip", "day3"));
    expect(found.verdict.changes).toMatchObject([{ from: days[4], suspects: days.slice(5, 8) }]);
    expect(found.verdict.changes[0].commit).toBeUndefined();
    expect([3, 6, 7].filter((day) => tested(found).has(day))).toEqual([]);
  });

  it.each([
    [["day1..day9", "--path", "b"], /--path b never existed.*Did you mean src\/b\?/],
    [["day1..day4", "--path", "../x"], /within the repository/],
    [["day1..day9", "--skip", "day7..day9"], /an end of the range/],
    [["2024-01-01..2024-06-01"], /no commit from 2024-06-01 or before: its first is from 2025-01-01/],
  ])("refuses %s", async (given, message) => {
    expect(await cli(words(...given))).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });
});

it("blames uncommitted changes, from a folder of a linked work tree, and writes nothing there", () => {
  const repo = repository(folder());
  repo.commit("Start", { "src/kept": "good", "src/gone": "good", ".gitignore": "*.log" }, "v1");
  repo.commit("Go on", { "src/staged": "good" });
  const linked = join(folder(), "linked");
  repo.git("worktree", "add", linked);
  write(linked, { "src/staged": "staged", "src/run.log": "bad" });
  repo.git("-C", linked, "add", "src/staged");
  write(linked, { "src/gone": null, "src/kept": "edited", "src/new file": "bad" });
  const state = () =>
    execFileSync("sh", [
      "-c",
      'find "$@" -type f -exec cksum {} + | sort',
      "sh",
      repo.folder,
      linked,
    ]).toString();
  const before = state();

  const [program, ...start] = cubisect();
  const printed = execFileSync(
    program,
    [...start, "bisect", check, "--commits", "v1..WORKTREE", "--path", ".", "--json"],
    {
      cwd: join(linked, "src"),
      env: { ...process.env, CUBISECT_HOME: HOME },
      stdio: "pipe",
    },
  );
  const { verdict, request } = JSON.parse(printed);
  expect(request).toMatchObject({ repo: linked, path: ["src"] });
  expect(verdict.changes).toMatchObject([
    { commit: "WORKTREE", hunks: [{ file: "src/new file" }], hunkCount: 4 },
  ]);
  expect(verdict.summary).toContain("WORKTREE");
  expect(state()).toBe(before);
});
