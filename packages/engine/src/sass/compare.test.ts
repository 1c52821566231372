import { expect, it } from "vitest";
import { compareSass } from "./compare.ts";

/** Each instruction may end in `@ LINE`. */
const listing = (name, lines) => ({
  name,
  sass: lines.map((line) => {
    const [text, number] = line.split(" @ ");
    const source = number && { file: "src/k.cu", line: Number(number) };
    return { text, source, userSource: source };
  }),
});
const compared = (old, now, focus) => compareSass(listing("old", old), listing("new", now), focus);
const repeated = (count, line) => Array.from({ length: count }, (_, at) => line(at));

it("leaves only the lost negation, though every register has another number", () => {
  const { diff, ...summary } = compared(
    ["LDG.E R4, [R2.64] @ 1", "IADD3 R5, -R4, RZ, RZ @ 2", "VIMNMX R6, R5, R0, !PT @ 2", "STG.E [R2.64], R6"],
    ["LDG.E R7, [R8.64] @ 1", "VIMNMX R3, R7, R9, !PT @ 2", "STG.E [R8.64], R3"],
  );
  expect(diff.replace(/ +\/\//g, " //").split("\n")).toEqual([
    "--- old",
    "+++ new",
    "@@ -1,4 +1,3 @@",
    "   LDG.E R7, [R8.64]",
    "-  IADD3 R5, -R7, RZ, RZ // k.cu:2",
    "-  VIMNMX R3, R5, R9, !PT // k.cu:2",
    "+  VIMNMX R3, R7, R9, !PT // k.cu:2",
    "   STG.E [R8.64], R3",
    "",
  ]);
  expect(summary).toMatchObject({
    instructions: { from: 4, to: 3 },
    kinds: [
      { kind: "integer", from: 2, to: 1 },
      { kind: "global memory", from: 2, to: 2 },
    ],
    opcodes: [{ opcode: "IADD3", from: 1, to: 0 }],
    sourceLines: [{ file: "src/k.cu", line: 2, removed: 1, added: 0 }],
  });
});

it("finds no difference where registers, predicates and labels were only renumbered", () => {
  const loop = (r, p, label) => [`${label}:`, `ISETP.NE ${p}, ${r}, UR4`, `@!${p} BRA \`(${label})`];
  expect(compared(loop("R3", "P0", ".L_x_1"), loop("R12", "P2", ".L_x_7"))).toBeUndefined();
});

it("shows the same instruction on another operand", () => {
  const loads = ["LDS R2, [UR4]", "LDS R3, [UR4+0x4]"];
  const { diff, changedLines } = compared([...loads, "FADD R4, R2, -R3"], [...loads, "FADD R4, R3, -R2"]);
  expect(diff).toContain("-  FADD R4, R2, -R3\n+  FADD R4, R3, -R2\n");
  expect(changedLines).toEqual({ total: 2, moved: 0, shown: 2 });
});

it("leaves the numbers out where no renaming can match them", () => {
  const { diff, numbering, changedLines } = compared(
    repeated(40, (at) => `LDS R${2 + at}, [UR4+${at}]`),
    [...repeated(40, (at) => `LDS R2, [UR4+${at}]`), "BAR.SYNC 0x0"],
  );
  expect([numbering, changedLines.total]).toEqual(["omitted", 1]);
  expect(diff).toMatch(/@@ -38,3 \+38,4 @@\n {3}LDS R, \[UR\+37\]\n/);
});

it("blames no source line for instructions that only moved", () => {
  const [load, add] = ["LDS R2, [UR4] @ 1", "FADD R3, R3, 1 @ 2"];
  expect(compared([load, add], [add, load])).toMatchObject({
    sourceLines: [],
    changedLines: { total: 2, moved: 2 },
  });
});

it("cuts a long diff down to the spills, wherever they are", () => {
  const { diff, opcodes, changedLines } = compared(
    repeated(600, (at) => `IADD3 R2, R2, ${at}, RZ`),
    [...repeated(600, (at) => `VIADD R2, R2, ${at}`), "STL [R1+0x4], R2"],
    "local memory",
  );
  expect(diff).toMatch(/@@ -600,0 \+600,2 @@\n.*\n\+ {2}STL \[R1\+0x4\], R2\n$/);
  expect(opcodes[0].opcode).toBe("STL");
  expect(changedLines).toMatchObject({ total: 1201, shown: 2 });
});

it("bounds a diff in which everything changed", () => {
  const { diff } = compared(
    repeated(2000, () => "FADD R2, R2, 1"),
    repeated(2000, () => "DADD R2, R2, 1"),
  );
  expect(diff.split("\n").length).toBeLessThan(200);
  expect(diff).toMatch(/^-.*FADD.*^\+ +DADD/ms);
});
