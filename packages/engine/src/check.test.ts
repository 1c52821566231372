import { expect, it } from "vitest";
import { check } from "./check.ts";
import { learn } from "./failure/criterion.ts";
import { Investigation } from "./investigation.ts";
import { LETTERS } from "./testing/observations.ts";
import { requestFor, ScriptedLab } from "./testing/scripted-lab.ts";

async function checked(hunted, letter, rate, options = {}) {
  const request = requestFor(options);
  const investigation = new Investigation(request, new ScriptedLab({ history: letter, rate: 0.3 }));
  const target = learn(request, LETTERS[hunted]);
  return check(investigation, { level: "hunks", candidate: "0", selection: { toolkit: "0" }, target, rate });
}

const flaky = { failures: 9, runs: 30 };

it.each([
  ["F", "fail"],
  ["o", "other-failure"],
  ["?", "untestable"],
])("judges %s as %s", async (letter, outcome) => {
  expect((await checked("F", letter, flaky)).outcome).toBe(outcome);
});

it("repeats a pass as often as the rate calls for", async () => {
  expect((await checked("F", ".", flaky)).trials.length).toBeGreaterThan(12);
  expect((await checked("F", ".", { failures: 20, runs: 20 })).trials).toHaveLength(1);
  expect((await checked("B", ".", { failures: 1, runs: 1 })).trials).toHaveLength(1);
});

it("says nothing when the budget ends first", async () => {
  expect(await checked("F", ".", flaky, { maxTrials: 3 })).toBeUndefined();
});
