import { expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { LETTERS, observed } from "../testing/observations.ts";
import { requestFor, ScriptedLab } from "../testing/scripted-lab.ts";
import { measureJob } from "./testing/measured-lab.ts";

const axisOf = (kind, ids) => ({ kind, name: kind, candidates: ids.map((id) => ({ id })), oldEnd: 0 });
const axes = [axisOf("toolkit", ["0", "1", "2", "3"]), axisOf("flags", ["-O2", "-O3"])];

/** A row for each set of flags. A digit is a latency, and any other letter is one of `LETTERS`. */
function sweep(rows, options = {}) {
  const observe = ({ selection: { toolkit, flags } }, random) => {
    const letter = rows[flags === "-O2" ? 0 : 1][toolkit];
    return LETTERS[letter] ?? observed({ metrics: { latency: Number(letter) * (1 + random() * 1e-4) } });
  };
  const request = requestFor({ kind: "sweep", metric: "latency", ...options });
  return investigate(request, new ScriptedLab({ plan: { axes }, observe }));
}

it.each([
  [["1122", "x122"], "regression", /at toolkit 2 with -O2.*fails in 1 environment \(0 -O3\).*SIGSEGV/],
  [["1111", "1112"], "regression", /at toolkit 3 with -O3/],
  [["1222", "3331"], "regression", /2 times.*toolkit 1 with -O2.*toolkit 3 with -O3/],
  [["1111", "1??2"], "regression", /one of 3 toolkits between 0 and 3 with -O3/],
  [["1111", "2222"], "no-change", /runs from .* no step was found/],
  [["1111", "11x1"], "mixed", /fails in 1 environment \(2 -O3\)/],
  [["1111", "BBBB"], "mixed", /fails in 4 environments/],
  [["1???", "????"], "inconclusive", /in 1 of 8 environments/],
])("reads the matrix %j as %s", async (rows, kind, summary) => {
  expect((await sweep(rows)).verdict).toMatchObject({ kind, summary: expect.stringMatching(summary) });
});

it("gives the sides of a step, and names every trial after its cell", async () => {
  const { verdict, trials } = await sweep(["1111", "1122"]);
  const sides = { from: { toolkit: "1", flags: "-O3" }, to: { toolkit: "2", flags: "-O3" } };
  expect(verdict.changes).toMatchObject([{ sides }]);
  expect(trials.filter(({ candidate }) => !/^\d -O\d$/.test(candidate))).toEqual([]);
});

it("is inconclusive where its budget left cells unmeasured", async () => {
  expect((await sweep(["1111", "1111"], { maxTrials: 5 })).verdict.kind).toBe("inconclusive");
});

it("is mixed where one cell of a flat line crashes", async () => {
  const { verdict } = await measureJob({ kind: "sweep", metric: "registers" }, 3, (at) => [8, "B", 8][at]);
  expect(verdict.kind).toBe("mixed");
});

it("follows a merge into its branch", async () => {
  const parents = { 2: [0], 4: [1, 3] };
  const values = [8, 8, 8, 16, 16];
  const { verdict } = await measureJob({ kind: "sweep", metric: "registers" }, 5, (at) => values[at], {
    parents,
  });
  expect(verdict.changes).toMatchObject([{ suspects: ["3"] }]);
});
