// Gives a made-up job to the real command and to `git bisect run`, and scores their answers.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Job } from "@cubisect/model";
import type { CampaignJob, Tree } from "./jobs.ts";

export interface Score {
  /** `wrong`: it names a commit that changed nothing, misses the culprit, or says that nothing changed. */
  result: "right" | "wrong" | "inconclusive";
  /** How many commits a right answer leaves open. */
  suspects?: number;
  seconds: number;
  trials?: number;
  said: string;
}

const run = (program: string, words: string[], options: object) =>
  promisify(execFile)(program, words, { maxBuffer: 2 ** 28, ...options }).catch((error) => error);

const filesOf = (tree: Tree) =>
  Object.entries(tree).flatMap(([path, data]) => (data === false ? [] : [{ path, data: Buffer.from(data) }]));

function makeHistory({ parents, treeAt }: CampaignJob, repo: string): string[] {
  const stream = parents.flatMap((own, at) => [
    `commit refs/heads/main\nmark :${at + 1}\ncommitter Bench <bench@example.com> ${1e9 + at} +0000\ndata <<E\nChange ${at}\nE\n`,
    ...own.map((parent, index) => `${index === 0 ? "from" : "merge"} :${parent + 1}\n`),
    "deleteall\n",
    ...filesOf({ ...treeAt(at), "NOTES.md": `${at}\n` }).flatMap(({ path, data }) => [
      `M 644 inline ${path}\ndata ${data.length}\n`,
      data,
      "\n",
    ]),
  ]);
  const script = `git init -q -b main && git config uploadpack.allowFilter true &&
    git fast-import --quiet --export-marks=.git/marks && git reset -q --hard`;
  mkdirSync(repo);
  execFileSync("sh", ["-c", script], {
    cwd: repo,
    input: Buffer.concat(stream.map((part) => Buffer.from(part))),
  });
  const marks = readFileSync(join(repo, ".git/marks"), "utf8").trim().split("\n");
  const hashes = new Map(marks.map((line) => [Number.parseInt(line.slice(1), 10) - 1, line.split(" ")[1]]));
  return parents.map((_, at) => String(hashes.get(at)));
}

/** `changes` holds the suspects of each change that an answer names. */
function judge(job: CampaignJob, commits: string[], changes: string[][]): Pick<Score, "result" | "suspects"> {
  const holds = (suspects: string[], truths: number[]) => truths.some((at) => suspects.includes(commits[at]));
  const found = changes.find((suspects) => holds(suspects, job.culprits));
  const allReal = changes.every((suspects) => holds(suspects, [...job.culprits, ...job.otherChanges]));
  return found && allReal ? { result: "right", suspects: found.length } : { result: "wrong" };
}

async function timed(play: () => Promise<Omit<Score, "seconds">>): Promise<Score> {
  const began = performance.now();
  return { ...(await play()), seconds: (performance.now() - began) / 1000 };
}

/** `cubisect` is the command's words, and `home` its CUBISECT_HOME. */
export async function play(job: CampaignJob, cubisect: string[], home: string) {
  const folder = mkdtempSync(join(tmpdir(), "cubisect-campaign-"));
  const [repo, clone, repro] = ["repo", "clone", "repro"].map((name) => join(folder, name));
  const commits = makeHistory(job, repo);
  const named = (text: string) =>
    text.replace(
      /\b[0-9a-f]{8,40}\b/g,
      (hash) => `#${commits.findIndex((commit) => commit.startsWith(hash))}`,
    );
  mkdirSync(repro);
  for (const { path, data } of filesOf(job.reproducer)) writeFileSync(join(repro, path), data);
  if (job.isPartialClone) execFileSync("git", ["clone", "-q", "--filter=blob:none", `file://${repo}`, clone]);

  const ours = await timed(async () => {
    const axis = ["--repo", job.isPartialClone ? clone : repo, "--commits", `${commits[0]}..main`];
    const words = [...cubisect.slice(1), "bisect", repro, ...axis, ...job.options, "--json"];
    const { stdout, stderr } = await run(cubisect[0], words, {
      env: { ...process.env, CUBISECT_HOME: home },
    });
    const { verdict, error, trials }: Partial<Job> = stdout ? JSON.parse(stdout) : { error: stderr };
    const said = named(verdict ? [verdict.summary, ...verdict.notes].join(" | ") : String(error));
    if (!verdict || verdict.kind === "inconclusive")
      return { result: "inconclusive", said, trials: trials?.length };
    return {
      ...judge(
        job,
        commits,
        verdict.changes.map(({ suspects }) => suspects),
      ),
      trials: trials?.length,
      said,
    };
  });

  const git = await timed(async () => {
    // Like a careful user, it checks both ends first. The new end gets ten tries to fail.
    const script = `check() { bash -c "$TEST"; }
      git checkout -q ${commits[0]} && check && git checkout -q main && ! (for _ in {1..10}; do check || exit; done) &&
      git bisect start main ${commits[0]} && git bisect run bash -c "$TEST"`;
    const env = { ...process.env, TEST: job.gitTest, REPRO: repro, OLD: join(folder, "old") };
    const { stdout } = await run("bash", ["-c", script], { cwd: repo, env });
    const suspects = stdout.match(/^[0-9a-f]{40}(?= is the first bad commit$|$)/gm);
    if (!suspects) return { result: "inconclusive", said: "" };
    return { ...judge(job, commits, [suspects]), said: named(suspects.join(" ")) };
  });

  await rm(folder, { recursive: true });
  return { ours, git };
}
