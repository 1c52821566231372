// cubisect against checking both ends and `git bisect run`, with the same nvcc command. It needs nvcc on the PATH.
// Usage: npx tsx bench/git-bisect.ts [BUNDLE.js]... [CULPRIT, from 1 to 1000]... [error|result]
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Job } from "@cubisect/model";
import { mean, range } from "d3-array";
import { seededRandom } from "../packages/engine/src/testing/scripted-lab.ts";
import { bundles, otherArguments } from "./bundles.ts";

const COMMITS = 1000;
const HEADERS = { included: 8, others: 40 };
const numbers = otherArguments.map(Number).filter(Number.isInteger);
const CULPRITS = numbers.length > 0 ? numbers : [137, 402, 655, 918];
const onlyKind = otherArguments.find((word) => Number.isNaN(Number(word)));

/** What the culprit does to the header that the reproducer calls into. */
const BREAKAGES = {
  "a compile error": "inline int lane_count() { return 32; }",
  "a wrong result": "inline int lanes() { return 31; }",
};
const SOUND = "inline int lanes() { return 32; }";

const REPRODUCER = `${range(HEADERS.included)
  .map((at) => `#include <lib/included${at}.cuh>`)
  .join("\n")}
#include <lib/lanes.cuh>

__global__ void blend(float* values) {
${range(HEADERS.included)
  .map((at) => `  values[threadIdx.x] = included${at}(values[threadIdx.x]);`)
  .join("\n")}
}

int main() { return lanes() != 32; }
`;

const header = (name: string, revision: number) => `#pragma once
template <typename T> __host__ __device__ T ${name}(T value) {
  for (int round = 0; round < 4; round++) value = value * T(${revision}.5) + T(round);
  return value;
}
`;

const folder = mkdtempSync(join(tmpdir(), "cubisect-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const reproducer = join(folder, "repro.cu");
writeFileSync(reproducer, REPRODUCER);

/** A quarter of the commits change a header that the reproducer includes, and with it the program. */
function makeHistory(culprit: number, breakage: string): { repo: string; commits: string[] } {
  const random = seededRandom(culprit);
  const file = (name: string, text: string) =>
    `M 644 inline include/lib/${name}.cuh\ndata ${text.length}\n${text}`;
  const edit = (name: string, at: number) => file(name, header(name, at));
  const changesOf = (at: number) => {
    if (at === culprit) return [file("lanes", breakage)];
    const kind = random() < 0.25 ? "included" : "others";
    if (at > 0) return [edit(kind + Math.floor(random() * HEADERS[kind]), at)];
    const all = Object.entries(HEADERS).flatMap(([name, count]) => range(count).map((index) => name + index));
    return [file("lanes", SOUND), ...all.map((name) => edit(name, at))];
  };
  const input = range(COMMITS + 1).map((at) => {
    const subject = `Change ${at}, on the way to ${breakage}`;
    const head = `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1e9 + at} +0000`;
    return `${head}\ndata ${subject.length}\n${subject}\n${changesOf(at).join("\n")}\n`;
  });
  const repo = mkdtempSync(join(folder, "library-"));
  const git = (words: string, input?: string) =>
    execFileSync("git", words.split(" "), { cwd: repo, input, encoding: "utf8" });
  git("init --quiet --initial-branch=main");
  git("fast-import --quiet", input.join(""));
  git("reset --quiet --hard");
  return { repo, commits: git("rev-list --reverse main").trim().split("\n") };
}

function byGit(repo: string, old: string): string {
  // Between commits cubisect leaves out nvcc's device link, so git's command does too.
  const check = `nvcc -arch=sm_90 --no-device-link -Iinclude ${reproducer} -o ${folder}/program && ${folder}/program || exit 1`;
  const script = `git checkout -q ${old} && sh -c '${check}' && git checkout -q main && ! sh -c '${check}' &&
    git bisect start main ${old} >&2 && git bisect run sh -c '${check}' >&2 && git rev-parse refs/bisect/bad`;
  return spawnSync("sh", ["-c", script], { cwd: repo, encoding: "utf8" }).stdout.trim();
}

const homeOf = (bundle: string, name: string) => join(folder, `${name}-${bundles.indexOf(bundle)}`);

function cubisect(bundle: string, home: string, ...words: string[]): Job {
  const env = { ...process.env, CUBISECT_HOME: homeOf(bundle, home) };
  const options = { env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 } as const;
  return JSON.parse(execFileSync(process.execPath, [bundle, ...words, "--json"], options));
}

/** The default job has a home of its own, so that it finds none of the other jobs' builds cached. */
const JOBS = [
  { name: "with --no-drill, the same work as git", home: "plain", flags: ["--no-drill"] },
  { name: "the same again, its builds cached", home: "plain", flags: ["--no-drill"] },
  { name: "by default, with the drill-down to hunks", home: "drill", flags: [] },
];

const searches = [
  ...bundles.flatMap((bundle) =>
    JOBS.map(({ name, home, flags }) => ({
      name: `${bundle} ${name}`,
      search(repo: string, old: string) {
        const axis = ["--repo", repo, "--commits", `${old}..main`, "--include", "include"];
        const { verdict } = cubisect(
          bundle,
          home,
          "bisect",
          reproducer,
          ...axis,
          "--arch",
          "sm_90",
          ...flags,
        );
        return verdict?.changes.flatMap(({ suspects }) => suspects).join();
      },
    })),
  ),
  // git goes last, since it leaves the repository in the middle of a bisection.
  { name: "git bisect run", search: byGit },
];

// The native runner is built once for each home, not for each job.
writeFileSync(join(folder, "empty.sh"), "true\n");
for (const bundle of bundles) {
  cubisect(bundle, "plain", "run", join(folder, "empty.sh"));
  cpSync(homeOf(bundle, "plain"), homeOf(bundle, "drill"), { recursive: true });
}
// Whichever goes first should not pay for reading the toolkit from the disk.
writeFileSync(join(folder, "empty.cu"), "int main() {}\n");
execFileSync("nvcc", ["empty.cu"], { cwd: folder });

console.log(
  `A synthetic history of ${COMMITS} commits, and the mean over ${CULPRITS.length} culprits. Both sides build with ` +
    "--no-device-link. git runs one build at a time, and cubisect may use every core.",
);
for (const [name, breakage] of Object.entries(BREAKAGES)) {
  if (onlyKind && !name.endsWith(onlyKind)) continue;
  const rounds = CULPRITS.map((culprit) => {
    const { repo, commits } = makeHistory(culprit, breakage);
    return searches.map(({ name, search }) => {
      const began = performance.now();
      const found = search(repo, commits[0]);
      if (found !== commits[culprit]) throw new Error(`${name} named ${found}, not ${commits[culprit]}.`);
      return (performance.now() - began) / 1000;
    });
  });
  const seconds = searches.map((_, at) => mean(rounds, (round) => round[at]));
  console.log(`\nThe culprit causes ${name}:`);
  for (const [at, time] of seconds.entries()) {
    console.log(
      `  ${time.toFixed(1)} s, ${(time / seconds.at(-1)).toFixed(2)} of git's time: ${searches[at].name}`,
    );
  }
}
