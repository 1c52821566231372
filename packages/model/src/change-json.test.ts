import fc from "fast-check";
import { expect, it } from "vitest";
import { Component } from "./axis.ts";
import { changeFromJson, changeJson } from "./change-json.ts";
import { Change } from "./verdict.ts";

const text = fc.string({ minLength: 1 });
const number = fc.nat().map((whole) => whole / 7);
const some = (item) => fc.array(item, { minLength: 1, maxLength: 3 });
const record = (fields, optional = []) =>
  fc.record(fields, {
    requiredKeys: Object.keys(fields).filter((key) => !optional.includes(key)),
    noNullPrototype: true,
  });
const finding = (kind, fields = {}, optional = []) =>
  fc.option(record({ kind: fc.constant(kind), ...fields }, optional), { freq: 3 });
const pair = record({ from: number, to: number });
const hunk = record({ id: fc.nat(), file: text, startLine: fc.nat(), endLine: fc.nat(), diff: text });
const info = record({ hash: text, parents: some(text), subject: text, author: text, date: text, repo: text });
const dependency = record({ name: text, from: fc.option(text), to: fc.option(text), cause: fc.boolean() }, [
  "cause",
]);

const findings = fc.tuple(
  finding("several-suspects", { reason: text }),
  finding("rate", { failures: fc.nat(), runs: fc.nat() }),
  fc.oneof(
    finding(
      "step",
      { levels: pair, unit: text, ratio: fc.option(number), interval: fc.tuple(number, number) },
      ["interval", "unit"],
    ),
    finding("time-limit"),
  ),
  finding("drift"),
  finding("kernels", { kernels: some(record({ name: text, seconds: pair, registers: pair }, ["seconds"])) }),
  finding("dependencies", { dependencies: some(dependency) }),
  finding("components", { components: fc.subarray(Component.options, { minLength: 1 }) }),
  finding("commit", { hash: text, info }, ["info"]),
  finding("commit-suspects", { hashes: some(text) }),
  finding("hunks", { hunks: some(hunk), total: fc.nat(), minimal: fc.boolean() }),
  finding("revert", { cures: fc.boolean(), at: text }, ["at"]),
  finding("machine-code", {
    kernels: some(
      record({
        kernel: text,
        diff: text,
        instructions: record({ from: fc.nat(), to: fc.nat() }),
        kinds: some(record({ kind: text, from: fc.nat(), to: fc.nat() })),
        opcodes: some(record({ opcode: text, from: fc.nat(), to: fc.nat() })),
        sourceLines: some(record({ file: text, line: fc.nat(), removed: fc.nat(), added: fc.nat() })),
        numbering: fc.constant("renamed"),
        changedLines: record({ total: fc.nat(), moved: fc.nat(), shown: fc.nat() }),
      }),
    ),
  }),
);
const changes = record({
  kind: fc.constantFrom("regression", "fix"),
  from: text,
  to: text,
  suspects: some(text),
  confidence: number,
  sides: record({ from: record({ toolkit: text }), to: record({ toolkit: text }) }),
  findings: findings.map((all) => all.filter(Boolean)),
});

it("reads back every change that it stored, and uses every field of the JSON", () => {
  const used = new Set();
  fc.assert(
    fc.property(changes, (change) => {
      const json = changeJson(change);
      const stored = Change.parse(JSON.parse(JSON.stringify(json)));
      expect(changeFromJson(stored)).toStrictEqual(change);
      expect(changeJson(changeFromJson(stored))).toStrictEqual(json);
      for (const field of Object.keys(json)) used.add(field);
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(used).toEqual(new Set(Object.keys(Change.shape)));
});

it("keeps only the later of two findings of one kind", () => {
  const change = { kind: "fix", from: "1", to: "2", suspects: ["2"], confidence: 1 };
  const findings = [
    { kind: "dependencies", dependencies: [{ name: "pypi:numpy", from: "1", to: "2" }] },
    { kind: "components", components: ["cicc", "ptxas"] },
    { kind: "dependencies", dependencies: [] },
    { kind: "components", components: ["ptxas"] },
  ];
  expect(changeJson({ ...change, findings })).toStrictEqual({ ...change, component: "ptxas" });
});
