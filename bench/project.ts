// cubisect against checking both ends and `git bisect run`, on a CMake library that both build incrementally on every core.
// Usage: npx tsx bench/project.ts [BUNDLE.js] [SEED]... [light]
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import type { Job } from "@cubisect/model";
import { mean, range } from "d3-array";
import { seededRandom } from "../packages/engine/src/testing/scripted-lab.ts";
import { bundles, otherArguments } from "./bundles.ts";

const COMMITS = 200;
const SOURCES = 25;
const TESTS = ["sort_by_key", "reduce", "scan", "merge"];
const numbers = otherArguments.map(Number).filter(Number.isInteger);
const SEEDS = numbers.length > 0 ? numbers : [1, 2, 3];
/** What each source includes. Light ones compile so fast that the fixed costs of a trial show. */
const INCLUDES = [
  "algorithm",
  "vector",
  ...(otherArguments.includes("light") ? [] : ["iostream", "map", "memory", "string"]),
];
/** What a commit changes. The rest change one source. */
const SHARES = { header: 0.03, test: 0.12, manual: 0.1 };

const CMAKE = `cmake_minimum_required(VERSION 3.20)
project(parts CXX)
add_library(parts ${range(SOURCES)
  .map((at) => `src/part${at}.cpp`)
  .join(" ")})
target_include_directories(parts PUBLIC include)
enable_testing()
foreach(name ${TESTS.join(" ")})
  add_executable(\${name} tests/\${name}.cpp)
  target_link_libraries(\${name} parts)
  add_test(NAME \${name} COMMAND \${name})
endforeach()
`;

const header = (revision: number) => `#pragma once
inline constexpr int revision = ${revision};
${range(SOURCES)
  .map((at) => `int part${at}(int count);`)
  .join("\n")}
`;

const source = (
  at: number,
  revision: number,
  isBroken: boolean,
) => `${INCLUDES.map((name) => `#include <${name}>`).join("\n")}
#include "parts.hpp"
int part${at}(int count) {
  std::vector<int> values(count, ${revision} + revision);
  std::sort(values.begin(), values.end());
  return values.size() ${isBroken ? "-" : "*"} 1;
}
`;

/** Each test checks every fourth part. */
const test = (index: number, revision: number) => `#include "parts.hpp"
int main() {
  const int count = ${revision + 1};
  return ${range(index, SOURCES, TESTS.length)
    .map((at) => `part${at}(count) != count`)
    .join(" || ")};
}
`;

const folder = mkdtempSync(join(tmpdir(), "cubisect-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** The first two tests each break at a random commit. */
function makeHistory(seed: number) {
  const random = seededRandom(seed);
  const below = (count: number) => Math.floor(random() * count);
  const culprits = [1 + 2 * below(COMMITS / 2), 2 + 2 * below(COMMITS / 2)];
  const file = (path: string, text: string) => `M 644 inline ${path}\ndata ${text.length}\n${text}`;
  const part = (index: number, at: number) =>
    file(`src/part${index}.cpp`, source(index, at, at >= (culprits[index] ?? Infinity)));
  const others = {
    header: (at: number) => file("include/parts.hpp", header(at)),
    test: (at: number, index = below(TESTS.length)) => file(`tests/${TESTS[index]}.cpp`, test(index, at)),
    manual: (at: number) => file("docs/manual.md", `Revision ${at}\n`),
  };
  const changesOf = (at: number) => {
    if (at === 0) {
      const sources = [
        ...range(SOURCES).map((index) => part(index, 0)),
        ...TESTS.map((_, index) => others.test(0, index)),
      ];
      return [file("CMakeLists.txt", CMAKE), others.header(0), others.manual(0), ...sources];
    }
    if (culprits.includes(at)) return [part(culprits.indexOf(at), at)];
    let draw = random();
    for (const [kind, share] of Object.entries(SHARES)) {
      if (draw < share) return [others[kind](at)];
      draw -= share;
    }
    return [part(below(SOURCES), at)];
  };
  const input = range(COMMITS + 1).map((at) => {
    const head = `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1e9 + at} +0000`;
    return `${head}\ndata 6\nChange\n${changesOf(at).join("\n")}\n`;
  });
  const repo = mkdtempSync(join(folder, "library-"));
  const git = (words: string, input?: string) =>
    execFileSync("git", words.split(" "), { cwd: repo, input, encoding: "utf8" });
  git("init --quiet --initial-branch=main");
  git("fast-import --quiet", input.join(""));
  git("reset --quiet --hard");
  const commits = git("rev-list --reverse main").trim().split("\n");
  return { repo, old: commits[0], culprits: culprits.map((at) => commits[at]) };
}

/** git gets what `--test` chooses: Ninja, and only the test's own target. It configures once, and keeps its tree. */
function byGit(repo: string, old: string, name: string): string {
  const check = `cmake --build build -j ${availableParallelism()} --target ${name} || exit 125; ctest --test-dir build -R ^${name}$ || exit 1`;
  const script = `{ [ -d build ] || cmake -B build -G Ninja; } >&2 && ! sh -c '${check}' >&2 && git checkout -q ${old} && sh -c '${check}' >&2 &&
    git bisect start main ${old} >&2 && git bisect run sh -c '${check}' >&2 && git rev-parse refs/bisect/bad && git bisect reset main >&2`;
  return execFileSync("sh", ["-c", script], { cwd: repo, encoding: "utf8", stdio: "pipe" }).trim();
}

const home = join(folder, "home");
function cubisect(repo: string, ...words: string[]): Job {
  const options = {
    cwd: repo,
    env: { ...process.env, CUBISECT_HOME: home },
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  } as const;
  return JSON.parse(execFileSync(process.execPath, [bundles[0], ...words, "--json"], options));
}

function byCubisect(repo: string, old: string, name: string): string | undefined {
  const { verdict } = cubisect(repo, "bisect", "--commits", `${old}..main`, "--test", name, "--no-drill");
  return verdict?.changes.flatMap(({ suspects }) => suspects).join();
}

// The native runner and ccache are installed once for a home, as the compiler is for a machine. All else is removed.
cubisect(makeHistory(0).repo, "run", "--commits", "main", "--build", "true");
for (const entry of readdirSync(join(home, "cache")).filter((name) => !name.startsWith("fetch-"))) {
  rmSync(join(home, "cache", entry), { recursive: true });
}

const JOBS = [
  { name: "The first job, from an empty cache", test: 0 },
  { name: "The same job again", test: 0 },
  { name: "A job for another test, which another commit broke", test: 1 },
];
const rounds = SEEDS.map((seed) => {
  const { repo, old, culprits } = makeHistory(seed);
  const time = (search: typeof byCubisect, index: number) => {
    const began = performance.now();
    const found = search(repo, old, TESTS[index]);
    if (found !== culprits[index]) throw new Error(`${search.name} named ${found}, not ${culprits[index]}.`);
    return (performance.now() - began) / 1000;
  };
  // git does the same work when it is asked the same again, less one configuration.
  const git = [time(byGit, 0), time(byGit, 1)];
  return JOBS.map(({ test }) => ({ git: git[test], own: time(byCubisect, test) }));
});

console.log(
  `A synthetic library of ${SOURCES} sources and ${COMMITS} commits, on ${availableParallelism()} cores. Seeds: ${SEEDS.join(", ")}.`,
);
for (const [at, { name }] of JOBS.entries()) {
  const [own, git] = (["own", "git"] as const).map((tool) => mean(rounds, (round) => round[at][tool]));
  console.log(
    `${name}: ${own.toFixed(1)} s against ${git.toFixed(1)} s, ${(own / git).toFixed(2)} of git's time`,
  );
}
