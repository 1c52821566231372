import { expect, it } from "vitest";
import { parseRequest } from "./request.ts";
import { resumedRequest } from "./resume.ts";

const request = parseRequest({ files: { "a.cu": "int main() {}" }, toolkit: "12.0..13.0", maxTrials: 10 });

it.each([
  ["an interrupted job keeps its budget", "cancelled", null, 4, {}, 10],
  ["a spent budget is granted once more", "done", "inconclusive", 10, {}, 20],
  ["so is one that cut the drill-down short", "done", "regression", 10, {}, 20],
  ["a larger budget is taken as it is", "done", "inconclusive", 10, { maxTrials: 15 }, 15],
  ["a job with its answer has nothing to do", "done", "regression", 4, {}, undefined],
])("%s", (_, state, kind, trialCount, budgets, maxTrials) => {
  const job = { id: "1", state, request, verdict: kind && { kind }, trialCount };
  expect(resumedRequest(job, budgets)?.maxTrials).toBe(maxTrials);
});

it("a budget that cannot help, or is no budget, is refused", () => {
  const job = { id: "1", state: "done", request, verdict: null, trialCount: 10 };
  expect(() => resumedRequest(job, {}, 10)).toThrow("has made 10 trials already");
  expect(() => resumedRequest(job, { maxTime: -1 })).toThrow("--max-time");
});
