import { expect, it, onTestFinished, vi } from "vitest";
import { investigate } from "../investigate.ts";
import { exited, observed, printed } from "../testing/observations.ts";
import { requestFor, ScriptedLab } from "../testing/scripted-lab.ts";

const calls = (...names) => `int main() {\n${names.map((name) => `  ${name}();\n`).join("")}}\n`;
const FILLER = [..."abcdefghijkl"].map((letter) => `${letter}_step`);
const PROGRAM = calls(...FILLER.slice(0, 5), "setup", ...FILLER.slice(5), "trigger", "finish");
const CRASH = observed({ ending: { kind: "signalled", signal: "SIGSEGV" } });

/** `behave` is given a variant's text, whether this is the new side, the order, and a source of chance. */
function reduction(behave, options = {}, { files = { "repro.cu": PROGRAM }, seconds, ...running } = {}) {
  const lab = new ScriptedLab({
    history: "..",
    seconds,
    plan: { pins: { flags: options.flags } },
    observe(order, random) {
      const text = Object.values(order.variant?.content.files ?? files).join("");
      return behave(text, order.selection.toolkit === "1", order, random) ?? observed();
    },
  });
  const request = requestFor({ kind: "reduce", toolkit: "0,1", files, ...options });
  return investigate(request, lab, running).then((job) => ({
    ...job,
    lab,
    text: job.verdict.reduced?.files["repro.cu"],
  }));
}

const crashing = (text, isNew) => (isNew && /setup[\s\S]*trigger/.test(text) ? CRASH : undefined);

it("keeps what the failure needs, tries no text twice, and checks the result in new builds", async () => {
  const { verdict, trials, text, lab } = await reduction(crashing);
  expect(text).toBe(calls("setup", "trigger"));
  expect(verdict).toMatchObject({ kind: "regression", reduced: { minimal: true, checked: true } });
  expect(verdict.summary).toBe(
    "Reduced from 17 lines (195 bytes) to 4 lines (39 bytes). It still fails with toolkit 1, and not with 0: killed by SIGSEGV.",
  );
  const orders = lab.orders.filter(({ variant }) => variant);
  const search = orders
    .slice(
      0,
      orders.findIndex(({ fresh }) => fresh),
    )
    .map((order) => JSON.stringify(order));
  expect(new Set(search).size).toBe(search.length);
  expect(orders.filter(({ fresh }) => fresh).map(({ selection }) => selection.toolkit)).toEqual(["1", "0"]);
  expect(JSON.stringify(trials)).not.toContain("trigger");
});

it("reduces a fix, and drops files and flags that do not matter", async () => {
  const files = { "repro.cu": PROGRAM, "extra.h": "int unused;\n", "needed.h": "int setting;\nint other;\n" };
  const { verdict } = await reduction(
    (text, isNew, { selection }) =>
      !isNew && /trigger[\s\S]*setting/.test(text) && selection.flags?.includes("-Xptxas -O1")
        ? CRASH
        : undefined,
    { flags: "-G -Xptxas -O1 -I 'a folder'", binaryFiles: { "data.bin": "AAAA" } },
    { files },
  );
  expect(verdict.kind).toBe("fix");
  expect(verdict.reduced).toEqual({
    id: expect.any(String),
    files: { "repro.cu": calls("trigger"), "needed.h": "int setting;\n" },
    flags: "-Xptxas -O1",
    minimal: true,
    checked: true,
  });
});

it.each([
  [
    "another failure",
    (text, isNew) => (isNew && !text.includes("finish") ? exited(3) : crashing(text, isNew)),
  ],
  ["a failure of both sides", (text, isNew) => (text.includes("finish") ? crashing(text, isNew) : CRASH)],
  [
    "undefined behaviour on the host",
    (text, isNew, { audit }) =>
      audit && !text.includes("finish")
        ? observed({ undefinedBehaviour: ["x is not set"] })
        : crashing(text, isNew),
  ],
  [
    "a read of GPU memory that was never written",
    (text, isNew, { sanitize }) => {
      const findings =
        sanitize === "initcheck" && !text.includes("finish") ? [{ kind: "uninitialized-read" }] : [];
      return { ...(crashing(text, isNew) ?? observed({ findings })), gpu: { uuid: "a", driver: "1" } };
    },
  ],
])("does not drift into %s", async (_, behave) => {
  expect((await reduction(behave)).text).toBe(calls("setup", "trigger", "finish"));
});

it("does not take the same error on another line for the same bug", async () => {
  const { text } = await reduction((text, isNew) => {
    const lines = text.split("\n");
    const line = lines.findIndex((one) => /setup|trigger/.test(one)) + 1;
    const error = {
      kind: "compile-error",
      message: "this overload is not allowed in device code",
      file: "repro.cu",
      line,
    };
    return isNew && line > 0 ? exited(2, { stage: "build", errors: [error] }) : undefined;
  });
  expect(text).toBe(calls("setup"));
});

/** A suite in which each call is a check, and those of `failing` fail. The runner names only those. */
function suiteRun(text, failing) {
  const lines = text.split("\n");
  const line = lines.findIndex((one) => failing?.test(one)) + 1;
  const tests = [
    {
      runner: "GoogleTest",
      failed: line ? [{ name: "Sum.Works", message: `got ${lines.length}` }] : [],
      passed: [],
      skipped: [],
      listsAll: false,
      summaries: 1,
      keepsGoing: true,
      counts: { ran: lines.length, skipped: 0 },
    },
  ];
  return line ? exited(1, { tests, stdout: `/work/repro.cu:${line}: Failure\n` }) : observed({ tests });
}

it("drops the other tests of a suite, keeps to the check that failed, and quotes the result's own message", async () => {
  const { text, verdict } = await reduction((text, isNew) =>
    suiteRun(text, isNew ? /a_step|trigger/ : undefined),
  );
  expect(text).toBe(calls("a_step"));
  expect(verdict.summary).toMatch(/test Sum\.Works failed \(got 4\)\.$/);
});

it("gives the rate of the result, and not that of the original", async () => {
  const { verdict } = await reduction((text, isNew, _, random) =>
    !text.includes("finish") || random() < 0.4 ? crashing(text, isNew) : undefined,
  );
  const { failures, runs } = verdict.changes[0].rate;
  expect(failures).toBe(runs);
});

it("keeps its result, and does not call it checked, if the time ends during the last check", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const { text, verdict } = await reduction(
    (text, isNew, { fresh }) => {
      if (fresh) vi.advanceTimersByTime(3600_000);
      return crashing(text, isNew);
    },
    { maxTime: 3600 },
  );
  expect(text).toBe(calls("setup", "trigger"));
  expect(verdict.reduced.checked).toBe(false);
  expect(verdict.notes).toEqual([]);
});

it("leaves time for the last check", async () => {
  const { verdict } = await reduction(crashing, { maxTime: 3600 }, { seconds: { build: 0, run: 1000 } });
  expect(verdict.reduced).toMatchObject({ minimal: false, checked: true });
});

it("does not call the original checked if it fails the last check too", async () => {
  const { text, verdict } = await reduction((text, isNew, { fresh }) =>
    fresh ? undefined : crashing(text, isNew),
  );
  expect(text).toBe(PROGRAM);
  expect(verdict.reduced.checked).toBe(false);
  expect(verdict.notes.at(-1)).toMatch(/^The original itself failed the last check/);
});

it("does not build a compile error again that it could not reduce", async () => {
  const errors = [{ kind: "compile-error", message: "this overload is not allowed in device code" }];
  const { verdict, lab } = await reduction((text, isNew) =>
    isNew && text === PROGRAM ? exited(2, { stage: "build", errors }) : undefined,
  );
  expect(verdict.reduced).toMatchObject({ minimal: true, checked: false });
  expect(lab.orders.filter(({ fresh }) => fresh)).toEqual([]);
});

it("gives a flaky failure enough runs, and does not let it get rare", async () => {
  const { text, verdict } = await reduction((text, isNew, _, random) =>
    random() < (text.includes("finish") ? 0.4 : 0.005) ? crashing(text, isNew) : undefined,
  );
  expect(text).toBe(calls("setup", "trigger", "finish"));
  expect(verdict.reduced.checked).toBe(true);
});

it("goes back to an earlier variant if the result fails its last check", async () => {
  const { text, verdict } = await reduction((text, isNew, { fresh }) =>
    fresh && !text.includes("finish") ? undefined : crashing(text, isNew),
  );
  expect(text).toMatch(/setup[\s\S]*trigger[\s\S]*finish/);
  expect(verdict.reduced).toMatchObject({ minimal: false, checked: true });
  expect(verdict.notes).toEqual(["A smaller variant failed its last check, so an earlier one is given."]);
});

it("follows the line of output that differed, whatever its numbers become, and not noise", async () => {
  const { text } = await reduction(
    (text, isNew, _, random) => {
      const sum = text.includes("setup") ? text.length + Number(isNew && text.includes("trigger")) : random();
      return printed(`${text.includes("finish") ? "" : `side ${isNew}\n`}sum=${sum}\n`);
    },
    { outputChanges: true },
  );
  expect(text).toBe(calls("setup", "trigger"));
});

it("deletes noise that is known by its place in the output, and keeps the program from ending in an error", async () => {
  const { text, verdict } = await reduction(
    (text, isNew, _, random) => {
      const time = text.includes("setup") ? `${random()}\n` : "";
      const output = printed(time + (text.includes("trigger") ? `${isNew ? 3.5 : 2.5}\n` : ""));
      return text.includes("finish") ? output : { ...output, ending: { kind: "exited", code: 127 } };
    },
    { outputChanges: true },
  );
  expect(text).toBe(calls("trigger", "finish"));
  expect(verdict.failure.message).toBe('"3.5" in place of "2.5"');
});

it.each([
  ["spill-bytes", "build", 0],
  ["wall-time", "run", 0.02],
])("keeps a step in %s", async (metric, stage, noise) => {
  const { text, verdict } = await reduction(
    (text, isNew, _, random) => {
      const step = isNew && text.includes("trigger") ? (text.includes("setup") ? 40 : 4) : 0;
      const base = text.includes("finish") ? 100 : 50;
      return observed({ stage, metrics: { [metric]: (base + step) * (1 + noise * random()) } });
    },
    { metric },
  );
  expect(text).toBe(calls("setup", "trigger"));
  expect(verdict.summary).toContain(`Its ${metric} is still worse with toolkit 1 than with 0.`);
  expect(verdict.changes[0].levels.from).toBeCloseTo(50, -1);
});

it("stays within its budget, checks what it has, and goes on from there with a larger one", async () => {
  const short = await reduction(crashing, { maxTrials: 40 });
  expect(short.trials.length).toBeLessThanOrEqual(40);
  expect(short.text.length).toBeLessThan(PROGRAM.length);
  expect(short.verdict.reduced).toMatchObject({ minimal: false, checked: true });
  expect(short.verdict.notes[0]).toMatch(/^The budget ran out/);

  const whole = await reduction(crashing);
  const resumed = await reduction(crashing, {}, { earlier: JSON.parse(JSON.stringify(short.trials)) });
  expect(resumed.text).toBe(whole.text);
  expect(resumed.lab.orders.length).toBeLessThan(whole.lab.orders.length - 20);
});

it("has reported its best so far when it is interrupted", async () => {
  const stop = new AbortController();
  const reported = [];
  const report = ({ verdict }) => {
    if (verdict?.reduced && reported.push(verdict.reduced) === 3) stop.abort(new Error("Interrupted"));
  };
  await expect(reduction(crashing, {}, { signal: stop.signal, report })).rejects.toThrow("Interrupted");
  const { files, checked } = reported.at(-1);
  expect(checked).toBe(false);
  expect(files["repro.cu"].length).toBeLessThan(PROGRAM.length);
  expect(crashing(files["repro.cu"], true)).toBe(CRASH);
});

it.each([
  ["pass", () => undefined, /^Nothing was reduced, because the two sides do not differ\. It never failed/],
  ["fail", () => CRASH, /^Nothing was reduced, because the two sides do not differ\. It fails with/],
])("says so where both sides %s", async (_, behave, summary) => {
  const { verdict } = await reduction(behave);
  expect(verdict).toMatchObject({ kind: "inconclusive", summary: expect.stringMatching(summary) });
  expect(verdict.reduced).toBeUndefined();
});
