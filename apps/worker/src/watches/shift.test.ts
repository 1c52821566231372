import { expect, it } from "vitest";
import { whyUnsettled } from "./shift.ts";

const rerun = (verdict) => ({
  state: "done",
  request: { minChange: 0.01 },
  verdict: { summary: "Why.", ...verdict },
});
const sweep = (kind, ruledOut, ...values) =>
  rerun({ kind, ruledOut, matrix: { cells: values.map((value) => ({ value })) } });
const suite = (...rows) => rerun({ comparisons: rows.map(([kind, ratio]) => ({ kind, ratio })) });

it.each([
  ["is cancelled", { ...rerun({ kind: "no-change" }), state: "cancelled" }, "It was cancelled."],
  ["fails", { state: "failed", verdict: null, error: "No remote." }, "No remote."],
  ["measures too little", sweep("inconclusive", undefined, 100), "Why."],
  ["crashes on one side", sweep("mixed", undefined, 100), "Why."],
  ["is too noisy for the difference that it saw", sweep("no-change", 0.2, 100, 110), "Why."],
  ["is noisy, and saw no difference", sweep("no-change", 0.2, 100, 100.1), undefined],
  ["rules a change out", sweep("no-change", 0.01, 100, 100), undefined],
  ["measures no benchmark", suite(), "Why."],
  ["leaves a benchmark open that seems slower", suite(["no-change", 1], ["inconclusive", 1.1]), "Why."],
  ["lacks one benchmark", suite(["no-change", 1], ["inconclusive", null]), undefined],
])("a rerun that %s", (_, job, why) => {
  expect(whyUnsettled(job)).toBe(why);
});
