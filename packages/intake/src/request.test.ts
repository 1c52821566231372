import { Command } from "commander";
import { expect, it } from "vitest";
import { addJobOptions, givenOptions, inspectThread, requestFrom } from "./index.ts";

const CUDA =
  "It got slower in CUDA 12.6.2; 12.4.1 was fine.\n```\nint main() { go<<<1, 1>>>(); }\n```\nnvcc -O2 a.cu";
const JULIA = "Fine on CUDA.jl 5.4, broken on 5.5.\n```julia\nusing CUDA\ncu([1])\n```";
const BARE = "```cuda\nint main() {}\n```";

it.each([
  ["the post alone is enough", CUDA, {}, { toolkit: "12.4..12.6", flags: ["-O2"], metric: "gpu-time" }],
  ["given flags win", CUDA, { flags: ["-G"] }, { flags: ["-G"] }],
  ["a given range wins", JULIA, { package: "julia:CUDA@5.0..5.9" }, { package: ["julia:CUDA@5.0..5.9"] }],
  ["a given pin keeps the post's axis", JULIA, { toolkit: "12.4" }, { package: ["julia:CUDA@5.4..5.5"] }],
  [
    "another axis holds the post's where it fails",
    JULIA,
    { toolkit: "12.0..12.4" },
    { package: ["julia:CUDA@5.5"] },
  ],
  ["commits stand in for the post's package", JULIA, { repo: "/r", commits: "a..b" }, { package: [] }],
  ["run takes the version that fails", CUDA, { kind: "run" }, { toolkit: "12.6" }],
])("%s", async (_, post, given, request) => {
  expect(requestFrom(await inspectThread([post]), given)).toMatchObject(request);
});

it("drops the post's criterion for a given one", async () => {
  expect(requestFrom(await inspectThread([CUDA]), { match: "nan" })).not.toHaveProperty("metric");
});

it("takes defaults only where they contradict nothing", async () => {
  const defaults = { toolkit: "12.0..13.0", flags: ["-G"], sanitize: true, gpu: "H100", include: ["cub"] };
  const request = async (post) => requestFrom(await inspectThread([post]), {}, defaults);
  expect(await request(BARE)).toMatchObject({ ...defaults, include: [] });
  expect(await request(CUDA)).toMatchObject({
    toolkit: "12.4..12.6",
    flags: ["-O2"],
    sanitize: false,
    gpu: "H100",
  });
  expect(await request(JULIA)).not.toHaveProperty("toolkit");
});

it.each([
  ["no code", "It crashes.", {}, "There is nothing to run"],
  ["no versions", BARE, {}, "Give --toolkit OLD..NEW"],
  ["a header that it lacks", '```cuda\n#include "mine.h"\nint main() {}\n```', {}, "needs mine.h"],
  ["no such reproducer", JULIA, { reproducer: 2 }, "from 1 to 1"],
])("asks where a post has %s", async (_, post, given, question) => {
  const inspection = await inspectThread([post]);
  expect(() => requestFrom(inspection, given)).toThrow(question);
});

it("gives only the options that a command line has", () => {
  const words = "--sanitize a.cu --flags=-G --flags=-O3 --no-drill --timeout 5".split(" ");
  const command = addJobOptions(new Command().argument("<repro>")).parse(words, { from: "user" });
  expect(command.args).toEqual(["a.cu"]);
  expect(givenOptions(command)).toEqual({
    sanitize: "memcheck",
    flags: ["-G", "-O3"],
    drill: false,
    timeout: 5,
  });
});
