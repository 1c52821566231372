import { expect, it } from "vitest";
import { corrected, standing } from "./corrections.ts";
import { lackedFiles } from "./questions.ts";
import { changed, NO_REPORT } from "./report.ts";

const read = { files: { "a.cu": "one" }, toolkit: "12.2..12.4", flags: [] };
const first = { report: 0, choice: 0, read };
const typed = { files: { "a.cu": "mine" }, toolkit: "12.0..12.4", flags: ["-G"], maxTrials: 9 };
const { files, toolkit, flags, maxTrials } = typed;

it.each([
  ["the same report keeps them all", {}, typed],
  ["a report that is half typed keeps them", { read: { files: {} } }, typed],
  [
    "code that is changed in the report wins",
    { read: { ...read, files: { "a.cu": "two" } } },
    { toolkit, flags, maxTrials },
  ],
  ["so does a version", { read: { ...read, toolkit: "12.2..12.6" } }, { files, flags, maxTrials }],
  ["another reproducer keeps the versions", { choice: 1 }, { toolkit, maxTrials }],
  ["another report keeps only what no report says", { report: 1, read: { files: {} } }, { maxTrials }],
])("of the user's corrections, %s", (_, change, kept) => {
  expect(standing(corrected({}, typed, first), { ...first, ...change })).toEqual(kept);
});

it("what was filled in before there was a report stays", () => {
  expect(standing(corrected({}, { toolkit }, undefined), first)).toEqual({ toolkit });
});

it.each([
  ["It works in 12.2, and fails in 12.4. Thanks!", 0],
  ["It works in 12.0, and fails in 12.4.", 0],
  ["Something else went wrong in 12.4.", 1],
  ["", 1],
])("tells an edit from another report: %j", (text, serial) => {
  expect(changed({ ...NO_REPORT, text: "It works in 12.2, and fails in 12.4." }, { text }).serial).toBe(
    serial,
  );
});

it("asks only for headers that nothing can supply", () => {
  const draft = {
    files: { "a.cu": '#include "cuda_runtime.h"\n#include "lib/mine.h"\n#include "gone.h"', "mine.h": "" },
  };
  expect(lackedFiles(draft, {})).toEqual(["gone.h"]);
  expect(lackedFiles({ ...draft, flags: ["-I/opt/include"] }, {})).toEqual([]);
});
