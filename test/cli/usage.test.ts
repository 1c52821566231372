import { join } from "node:path";
import { expect, it } from "vitest";
import { cli, folders, repository } from "./fixture/cli.ts";

const folder = folders();
const files = folder({
  "a.cu": "int main() {}",
  "a.cpp": "int main() {}",
  "empty.cu": "\n",
  "binary.cu": "\x7fELF\0\0",
});
const repo = repository(folder());
repo.commit("First", { a: "1" }, "v1");
repo.commit("Second", { a: "2" }, "v2");

it.each([
  [
    "an unknown version",
    "run a.cu --toolkit 12.7",
    /No toolkit 12\.7 exists\. The nearest are 12\.6\.\d+ and 12\.8/,
  ],
  ["a reversed range", "bisect a.cu --toolkit 13.0..12.9", /old to new: 12\.9\.\.13\.0/],
  ["an unknown flag", "bisect a.cu --tolkit 12.0..13.0", /Did you mean --toolkit/],
  ["no axis", "bisect a.cu", /--toolkit/],
  ["an unknown ref", "bisect a.cpp --repo REPO --commits v1..v3", /no commit, branch or tag "v3"/],
  ["reversed commits", "bisect a.cpp --repo REPO --commits v2..v1", /old to new: v1\.\.v2/],
  ["no repository", "bisect a.cpp --repo /no/such/folder --commits v1..v2", /no repository at/],
  ["an empty file", "run empty.cu", /is empty/],
  ["a binary file", "run binary.cu", /binary/],
  ["a missing file", "run missing.cu", /does not exist/],
  ["a folder that is no toolkit", "run a.cu --toolkit REPO", /not a toolkit's folder/],
  ["a place for CSV that is not there", "sweep a.cpp --csv /no/such/folder/table.csv", /cannot be written/],
  ["a server that is no address", "run a.cpp --server localhost:8080", /Write it like http/],
])("%s gets one clear message", async (_, line, message) => {
  const placed = (word) => (word === "REPO" ? repo.folder : /^\w+\.c/.test(word) ? join(files, word) : word);
  const { status, stdout, stderr } = await cli(line.split(" ").map(placed));
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
});

it("doctor says how to get what the machine lacks", async () => {
  const { stdout } = await cli(["doctor"], { PATH: "/usr/bin:/bin", CUDA_VISIBLE_DEVICES: "" });
  expect(stdout).toMatch(/✓ +bubblewrap/);
  expect(stdout).toMatch(/✗ +GPU .*(driver|nvidia-smi)/);
  expect(stdout).toMatch(/can test: .*commits/);
});

it("prints what a program wrote as text, and no escape of its own", async () => {
  const { stdout, stderr } = await cli([
    "run",
    folder({ "a.sh": "printf 'error: \\033]0;title\\007\\033[2J'; exit 1" }),
  ]);
  expect(stdout).toContain("title");
  expect(stdout + stderr).not.toContain("\x1b");
});
