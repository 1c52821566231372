import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cli, folders, job, write } from "./fixture/cli.ts";

const folder = folders();

it("gives the program its variables, arguments, input and data", async () => {
  const data = folder({ "weights.txt": "large\n" });
  const input = join(write(folder(), { "input.bin": Buffer.from([255, 0, 10]) }), "input.bin");
  const script = `printf '[%s]' "$MODE" "$1" "$2" "$(cat "$3")"; od -An -tu1; touch "$CUBISECT_DATA/new"; exit 0`;
  const { trials, request } = await job([
    ...["run", folder({ "check.sh": script }), "--env", "MODE=a=b c", "--stdin", input, "--data", data],
    "--args=-n '$HOME *' $CUBISECT_DATA/weights.txt",
  ]);
  expect(trials[0].observation.stdout).toBe("[a=b c][-n][$HOME *][large] 255   0  10\n");
  expect(existsSync(join(data, "new"))).toBe(false);
  expect(request.attachments).toEqual({ [input]: "/wAK" });
});

it("preloads a library into the program, and into nothing that builds or starts it", async () => {
  const data = folder({
    "say.c": `#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
__attribute__((constructor)) static void say() { fprintf(stderr, "in %s\\n", program_invocation_short_name); }`,
  });
  execFileSync("gcc", ["-shared", "-fPIC", "say.c", "-o", "say.so"], { cwd: data });
  const repro = folder({ "repro.cpp": "int main() {}", "input.txt": "1" });
  const options = ["--data", data, "--env", "LD_PRELOAD=$CUBISECT_DATA/say.so", "--stdin", "input.txt"];
  const { trials } = await job(["run", repro, ...options]);
  expect(trials).toMatchObject([{ outcome: "pass", observation: { stderr: "in program\n" } }]);
});

it.each([
  [["--env", "CUDA_VISIBLE_DEVICES=1"], /cannot set CUDA_VISIBLE_DEVICES.*--gpu/],
  [["--stdin", "/no/such/file"], /--stdin \/no\/such\/file does not exist/],
  [["--data", "/no/such/folder"], /--data \/no\/such\/folder is not a folder/],
])("refuses %s", async (options, message) => {
  const { status, stderr } = await cli(["run", folder({ "check.sh": "true" }), ...options]);
  expect({ status, stderr }).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

it("inspect takes a job's options, which may answer what it would ask", async () => {
  const repro = folder({ "a.sh": "true", "b.sh": "false" });
  const inspect = async (...options) =>
    JSON.parse((await cli(["inspect", repro, "--json", ...options])).stdout);
  expect((await inspect("--env", "A=1")).missing).toEqual([expect.stringContaining("--entry")]);
  expect(await inspect("--entry", "b.sh", "--toolkit", "12.0..13.0")).toMatchObject({
    reproducers: [{ language: "shell", entry: "b.sh" }],
    options: { toolkit: "12.0..13.0" },
    missing: [],
  });
});
