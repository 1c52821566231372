import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { readSanitizer } from "./sanitizer.ts";

/** What compute-sanitizer 13.0 printed on an H100, for examples/faults and for a race in shared memory. */
const recorded = (name) => readFileSync(new URL(`recorded/${name}.txt`, import.meta.url), "utf8");
const findings = (name) => readSanitizer(recorded(name)).findings;

describe("compute-sanitizer's report", () => {
  it("gives the access, its line and its thread", () => {
    expect(findings("host-pointers")).toMatchObject([
      {
        kind: "illegal-address",
        kernel: "total",
        file: "host-pointers.cu",
        line: 6,
        access: "read",
        bytes: 4,
        thread: [0, 0, 0],
        address: "0x558f027d0080",
      },
    ]);
  });

  it("tells a misaligned access from one out of bounds", () => {
    const seen = findings("misaligned-states").map(({ kind, thread }) => [kind, thread[0]]);
    expect(seen).toEqual([1, 3, 5].map((thread) => ["misaligned-address", thread]));
  });

  it("places an access in its allocation, and leaves out the API error that follows", () => {
    expect(findings("one-past-the-end")).toMatchObject([
      { thread: [100, 0, 0], allocation: { bytes: 400, offset: 400 } },
    ]);
  });

  it("blames the caller of a toolkit's function", () => {
    expect(findings("sometimes")).toMatchObject([
      { kernel: "insert", file: "sometimes.cu", line: 5, access: "atomic" },
    ]);
  });

  it("gives a race both of its accesses", () => {
    expect(findings("race")).toMatchObject([
      {
        kind: "race",
        kernel: "rotate",
        file: "race.cu",
        line: 3,
        access: "write",
        other: { file: "race.cu", line: 4, access: "read" },
      },
    ]);
  });

  it.each([
    ["at 0x70 in /cubisect/reproducer/a.cu:5:fill(float *, int)", { kernel: "fill", file: "a.cu", line: 5 }],
    ["at 0x70 in fill(float *, int)", { kernel: "fill", file: undefined }],
  ])("is read with an older release's frame: %s", (frame, place) => {
    const report = `========= Invalid __global__ write of size 4 bytes\n=========     ${frame}\n`;
    expect(readSanitizer(report).findings).toMatchObject([place]);
  });

  it("is taken out of what the program printed", () => {
    expect(readSanitizer(`before\n${recorded("sometimes")}after\n`).stdout).toBe("before\nafter\n");
  });
});
