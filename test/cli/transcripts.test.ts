import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { cli, folders, repository } from "./fixture/cli.ts";

const folder = folders();
/** The folders that a transcript shows under a short name. */
const places = new Map();

/** A repository whose commits have fixed dates, and so fixed hashes. The first is tagged v1. */
function history(name, commits) {
  const repo = repository(folder());
  for (const [at, [subject, files]] of commits.entries()) {
    const date = `2025-03-${10 + at}T12:00:00Z`;
    vi.stubEnv("GIT_AUTHOR_DATE", date).stubEnv("GIT_COMMITTER_DATE", date);
    repo.commit(subject, files, at === 0 ? "v1" : undefined);
  }
  places.set(name, repo.folder);
}

function file(name, text) {
  places.set(name, `${folder({ [name]: text })}/${name}`);
}

/**
 * Runs a command line, and gives what a user is left with: the answer, and the exit status. Progress is left out,
 * because its order and times depend on the machine. So do the strips of marks, which show the candidates that
 * happened to be tested, a measured time, and the digits of a confidence above the one asked for.
 */
async function transcript(line) {
  const words = line
    .split(" ")
    .slice(1)
    .map((word) => places.get(word) ?? word);
  const { status, stdout, stderr } = await cli(words, { CUBISECT_CORES: "1" });
  const errors = stderr.split("\n").filter((one) => one.startsWith("cubisect: "));
  let text = [`$ ${line}`, stdout.trimEnd(), ...errors, `[exit ${status}]`].filter(Boolean).join("\n");
  for (const [name, path] of places) text = text.replaceAll(path, name);
  return text
    .replace(/^( {2}commit +\w{8} {2}).*( {2}\w{8})\n.*$/m, "$1…$2")
    .replace(/99(\.\d)?% sure/g, "99% sure")
    .replace(/(wall-time {2}).*/, "$1…");
}

const grid = (width, pitch) =>
  `constexpr int width() { return ${width}; }\n${"\n".repeat(8)}constexpr int pitch() { return ${pitch}; }\n`;

beforeAll(() => {
  history("shop", [
    ["Open the shop", { "price.sh": "echo 10\n", "queries.txt": "4\n" }],
    ["Write a readme", { "README.md": "A shop.\n" }],
    ["Look up each item by itself", { "queries.txt": "12\n" }],
    ["Add the tax", { "price.sh": "echo 12\n", "README.md": "A shop, with tax.\n" }],
    ["Thank the customers", { "THANKS.md": "Thank you.\n" }],
  ]);
  history("grid", [
    ["Add the grid", { "include/grid.h": grid(12, 12) }],
    ["Write a readme", { "README.md": "A grid.\n" }],
    ["Align the sizes", { "include/grid.h": grid(16, 16) }],
    ["Add a licence", { LICENSE: "MIT\n" }],
  ]);
  file("check.sh", '[ "$(sh price.sh)" = 10 ] || { echo "wrong price" >&2; exit 1; }\n');
  file("queries.sh", 'echo "cubisect-metric queries=$(cat queries.txt)"\n');
  file("pitch.cpp", "#include <grid.h>\nint main() { return pitch() == 12 ? 0 : 3; }\n");
});
afterAll(() => vi.unstubAllEnvs());

it("bisects a script down to its line", async () => {
  expect(await transcript("cubisect bisect check.sh --repo shop --commits v1..main")).toMatchInlineSnapshot(`
    "$ cubisect bisect check.sh --repo shop --commits v1..main
    It works with commit 2f22c151, and fails from commit bdfd34eb: wrong price; the cause is at price.sh:1.

      commit  e20d8b35  …  b8b66f5d

      Regression  2f22c151 → bdfd34eb, 99% sure
      Commit      bdfd34eb Add the tax  (Test, 2025-03-13)
      Lines       price.sh:1  (1 of 2 hunks)
                  Reverting it on the new end undoes the change.
                  -echo 10
                  +echo 12
      Both sides  cubisect sweep check.sh --repo shop --commits 2f22c15169a829c975af7f84e5530fe06485b9e1,bdfd34eb78733ff3734e77d3722fae0ce72f51d7
    [exit 0]"
  `);
});

it("bisects a C++ header down to one of two hunks", async () => {
  expect(await transcript("cubisect bisect pitch.cpp --repo grid --commits v1..main")).toMatchInlineSnapshot(`
    "$ cubisect bisect pitch.cpp --repo grid --commits v1..main
    It works with commit e1aae01d, and fails from commit c1d8016a: exit code 3; the cause is at include/grid.h:10.

      commit  ba387a11  …  93ab575d

      Regression  e1aae01d → c1d8016a, 99% sure
      Commit      c1d8016a Align the sizes  (Test, 2025-03-12)
      Lines       include/grid.h:10  (1 of 2 hunks)
                  Reverting it on the new end undoes the change.

                  -constexpr int pitch() { return 12; }
                  +constexpr int pitch() { return 16; }
      Both sides  cubisect sweep pitch.cpp --repo grid --commits e1aae01d620b12268603a0572e664f557e968f3c,c1d8016ad3aa9f6e3c6bb2195b9030187b42e640

      2 commits of 3 touch no file that the build reads.
    [exit 0]"
  `);
});

it("sweeps every commit", async () => {
  expect(await transcript("cubisect sweep check.sh --repo shop --commits v1..main")).toMatchInlineSnapshot(`
    "$ cubisect sweep check.sh --repo shop --commits v1..main
    It fails only from commit bdfd34eb: wrong price.

      commit
      e20d8b35  ✓ passes
      9cfe2365  ✓ passes
      2f22c151  ✓ passes
      bdfd34eb  ✗ fails  wrong price
      b8b66f5d  ✗ fails  wrong price

      Regression  2f22c151 → bdfd34eb, 99% sure
    [exit 0]"
  `);
});

it("runs one commit", async () => {
  expect(await transcript("cubisect run check.sh --repo shop --commits main")).toMatchInlineSnapshot(`
    "$ cubisect run check.sh --repo shop --commits main
    It fails with b8b66f5d: wrong price.

      Output      wrong price
      Metrics     wall-time  …
    [exit 1]"
  `);
});

it("finds a step in a printed metric", async () => {
  expect(
    await transcript("cubisect bisect queries.sh --repo shop --commits v1..main --metric queries"),
  ).toMatchInlineSnapshot(`
    "$ cubisect bisect queries.sh --repo shop --commits v1..main --metric queries
    queries rises by 200% at commit 2f22c151, from 4 to 12 (a ratio of 2.9973 to 3.0027); the cause is at queries.txt:1.

      commit  e20d8b35  …  b8b66f5d

      Regression  9cfe2365 → 2f22c151, 4 → 12, +200.0% (+199.7% to +200.3%), 99% sure
      Commit      2f22c151 Look up each item by itself  (Test, 2025-03-12)
      Lines       queries.txt:1  (its only hunk)
                  Reverting it on the new end undoes the change.
                  -4
                  +12
      Both sides  cubisect sweep queries.sh --repo shop --commits 9cfe2365bbc1e670369a438a352c373a75dfc882,2f22c15169a829c975af7f84e5530fe06485b9e1 --metric queries
    [exit 0]"
  `);
});

it("says what is wrong with a range", async () => {
  expect(await transcript("cubisect bisect check.sh --repo shop --commits v7..main")).toMatchInlineSnapshot(`
    "$ cubisect bisect check.sh --repo shop --commits v7..main
    cubisect: shop has no commit, branch or tag "v7". Check the spelling, and fetch it if the clone is shallow.
    [exit 2]"
  `);
});
