import { Change, Verdict } from "@cubisect/model";
import { markdownOf, terminalText } from "@cubisect/report";
import type { Store } from "@cubisect/store";
import { headlineOf, presentVerdict } from "@cubisect/wording";
import MarkdownIt from "markdown-it";
import type { Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { Dashboard, FAULT, slowdown, storeJob } from "./fixture/index.ts";
import { hashOf } from "./fixture/records.ts";

let dashboard: Dashboard;
let store: Store;
// A new tab costs more than all that a case does, so the cases share these two.
let page: Page;
let comment: Page;
beforeAll(async () => {
  dashboard = await Dashboard.start("--no-worker");
  store = await dashboard.service.store();
  [page, comment] = [await dashboard.lastingTab(), await dashboard.lastingTab()];
});
afterEach(async () => expect(await dashboard.closeTabs()).toEqual([]));
afterAll(() => dashboard?.close());

const change = (fields) => ({
  kind: "regression",
  from: "12.1",
  to: "12.4",
  suspects: ["12.4"],
  confidence: 0.9912,
  ...fields,
});
const job = (kind, fields, request = {}) => ({
  request: { files: { "a.cu": "int main() {}" }, toolkit: "12.0..13.0", ...request },
  trials: [],
  verdict: { kind, summary: "This is the summary.", changes: [], notes: [], ...fields },
});
const failure = { stage: "run", kind: "signal", message: "killed by SIGSEGV", signature: "segv" };
const hunk = (id, file) => ({ id, file, startLine: 5, endLine: 6, diff: "@@ -5 +5 @@\n-was\n+became\n" });
const sass = (kernel, file, instruction) => ({
  kernel,
  diff: `--- 12.1\n+++ 12.4\n@@ -7,1 +7,2 @@\n   LDS R2, [UR4]\n+  ${instruction}\n`,
  instructions: { from: 1200, to: 1201 },
  kinds: [{ kind: "local memory", from: 0, to: 1 }],
  opcodes: [{ opcode: "STL", from: 0, to: 1 }],
  sourceLines: [{ file, line: 1, removed: 0, added: 1 }],
  numbering: "renamed",
  changedLines: { total: 1, moved: 0, shown: 1 },
});

/** A job, and the facts that a reader must find in each rendering of it. */
const CASES = [
  [
    "a fault that was followed from a release to its lines",
    FAULT,
    [
      "2.5.0 → 2.7.0",
      "99.8% sure",
      "da4b9237 Drop the <img src=x> check",
      "Test, 2024-06-01",
      "include/<b>span.h:41",
      "1 of 30 hunks",
      "return host_pointer;",
      "Reverting it on the new end undoes the change.",
      "conda:libgcc",
      "13.2 → 14.1",
      "(not the cause)",
      "illegal address",
      "in total at total.cu:3",
      "read of 4 bytes by every thread",
      "atomicAdd(sum, values[at]);",
      "The address is the host's.",
      "Two other packages moved too.",
    ],
  ],
  [
    "a step in a metric",
    slowdown(4, 1),
    ["400 µs → 420 µs, +5.0% (+4.6% to +5.4%)", "99.9% sure", "fill<float>", "300 µs → 320 µs", "32 → 40"],
  ],
  [
    "a flaky failure behind a gap",
    job("regression", {
      failure,
      changes: [
        change({
          suspects: ["12.2", "12.4"],
          suspectsReason: "12.2 could not be tested.",
          rate: { failures: 3, runs: 10 },
          components: ["cicc", "ptxas"],
          sides: { from: { toolkit: "12.1" }, to: { toolkit: "12.4" } },
        }),
      ],
    }),
    [
      "one of 12.2, 12.4",
      "12.2 could not be tested.",
      "failed 3 of 10 runs",
      "cicc + ptxas",
      "killed by SIGSEGV",
    ],
  ],
  [
    "a fix in a dependency and one of two commits",
    job("fix", {
      changes: [
        change({
          kind: "fix",
          dependencies: [
            { name: "pypi:numpy", from: "1.26", to: "2.0", cause: true },
            { name: "pypi:six", from: null, to: "1.16" },
          ],
          commitSuspects: [hashOf(1), hashOf(2)],
        }),
      ],
    }),
    ["Fix", "pypi:numpy 1.26 → 2.0 (the cause)", "pypi:six none → 1.16", "one of 356a192b, da4b9237"],
  ],
  [
    "a step in a metric that has its own unit",
    job(
      "regression",
      { changes: [change({ levels: { from: 9, to: 8 }, unit: "GB/s", ratio: 8 / 9 })] },
      { metric: "copy" },
    ),
    ["9 GB/s → 8 GB/s"],
  ],
  [
    "a comparison",
    job(
      "regression",
      {
        comparisons: [
          {
            metric: "fill",
            kind: "no-change",
            ratio: 1,
            interval: [1, 1],
            levels: { from: 3, to: 3 },
            samples: 8,
          },
          {
            metric: "sort<int>",
            kind: "regression",
            ratio: 1.05,
            interval: [1.04, 1.06],
            levels: { from: 0.002, to: 0.0021 },
            unit: "s",
            samples: 8,
          },
          {
            metric: "scan",
            kind: "inconclusive",
            ratio: null,
            interval: null,
            samples: 0,
            reason: "13.0 does not give it.",
          },
        ],
      },
      { kind: "compare" },
    ),
    [
      "sort<int>",
      "2 ms",
      "2.1 ms",
      "+5.0%",
      "+4.0% to +6.0%",
      "worse",
      "13.0 does not give it.",
      "no change",
    ],
  ],
  [
    "a regression, and then its fix",
    job("regression", {
      changes: [
        change({ component: "headers" }),
        change({
          kind: "fix",
          from: "12.8",
          to: "12.9",
          confidence: 0.995,
          commit: hashOf(2),
          hunks: [hunk(0, "a.h"), hunk(3, "b.h")],
          hunkCount: 9,
          hunksMinimal: false,
          revertCures: false,
          revertedAt: hashOf(3),
        }),
      ],
      notes: ["The first note.", "The second note."],
    }),
    [
      "headers",
      "12.8 → 12.9",
      "99.5% sure",
      "a.h:5-6, b.h:5-6",
      "Fewer may do",
      "does not undo",
      "The second note.",
    ],
  ],
  [
    "a drift, a rise from nothing and a time-out",
    job(
      "regression",
      {
        changes: [
          change({ suspects: ["12.2", "12.4"], drift: true, levels: { from: 8, to: 16 }, ratio: 2 }),
          change({ from: "12.5", to: "12.6", levels: { from: 0, to: 88 }, ratio: null }),
          change({ from: "12.8", to: "12.9", ratio: null }),
        ],
      },
      { metric: "spill-bytes" },
    ),
    ["8 B → 16 B, +100.0%", "no one candidate is the cause", "0 B → 88 B", "12.8 → 12.9"],
  ],
  [
    "other machine code",
    job("regression", { changes: [change({ machineCode: [sass("scan", "a.cu", "STL [R1], R2")] })] }),
    ["scan: 1,200 → 1,201 instructions (+1 STL), at a.cu:1", "STL [R1], R2"],
  ],
  [
    "a failure everywhere",
    job("always-fails", { failure, rate: { failures: 6, runs: 6 }, diagnosis: { kind: "launch-failure" } }),
    ["failed 6 of 6 runs", "killed by SIGSEGV", "launch failure"],
  ],
  ["no failure", job("never-fails", { ruledOut: 0.1 }), ["This is the summary."]],
  ["a sweep whose cells disagree", job("mixed", { failure }), ["killed by SIGSEGV"]],
  ["no change", job("no-change", { notes: ["The GPU was shared."] }), ["The GPU was shared."]],
  [
    "a search that ran out of trials",
    job("inconclusive", {
      narrowed: { from: "12.5", to: "12.9", candidates: 3 },
      changes: [change({ kind: "fix" })],
    }),
    ["12.5 → 12.9, 3 candidates", "Fix", "12.1 → 12.4", "99.1% sure"],
  ],
];

/** Stores a job, and gives the text that a reader sees of it in each place. */
async function render(finished) {
  const id = await storeJob(store, finished);
  const stored = await dashboard.service.job(id);
  await page.goto(`/jobs/${id}`);
  await page.getByRole("region", { name: "Verdict" }).waitFor();
  await comment.setContent(new MarkdownIt({ html: true }).render(markdownOf(stored)));
  // The panels about the job's input would repeat some of the facts by chance.
  const panels = page.getByRole("region", {
    name: /^(Verdict|Comparison|Lines|Diagnosis|Kernels|Machine code|Environments)$/,
  });
  const texts = {
    terminal: terminalText(stored, { colour: false }),
    markdown: await comment.locator("body").textContent(),
    dashboard: (await panels.allTextContents()).join("\n"),
  };
  return { stored, texts };
}

/** Spaces, capitals and the arrow, which the dashboard draws as an icon, are matters of layout. */
const bare = (text) => text.toLowerCase().replace(/[\s→]/g, "");
const textOf = (span) => {
  if (Array.isArray(span)) return span.map(textOf).join("");
  if (typeof span === "string") return span;
  return span.kind === "pair" ? textOf([span.from, span.to]) : textOf(span.text ?? span.label);
};

/** All that the presenter says. The dashboard splits details and the diagnosis up, so cases list those by hand. */
function statementsOf({ verdict, request }) {
  const { summary, changes, facts, notes } = presentVerdict(verdict, request);
  const whole = [...changes.flatMap((section) => section.facts), ...facts].filter(
    ({ isDetail, topic }) => !isDetail && topic !== "diagnosis",
  );
  return [
    summary,
    ...notes,
    ...changes.flatMap((section) => headlineOf(section).map((span) => textOf(span).replace(/^, /, ""))),
    ...whole.flatMap(({ label, lines, aside = [], remarks = [] }) => [label, ...lines, aside, ...remarks]),
  ].map(textOf);
}

function missingFrom(texts, facts) {
  return Object.entries(texts).flatMap(([place, text]) =>
    facts.filter((fact) => !bare(text).includes(bare(fact))).map((fact) => `${place} lacks: ${fact}`),
  );
}

it.each(CASES)("states the same facts in every place, for %s", async (_, finished, facts) => {
  const { stored, texts } = await render(finished);
  expect(missingFrom(texts, [...facts, ...statementsOf(stored)])).toEqual([]);
});

it("has a case for every kind of verdict, and every field of a change", () => {
  const verdicts = CASES.map(([, { verdict }]) => verdict);
  expect(new Set(verdicts.map(({ kind }) => kind))).toEqual(new Set(Verdict.shape.kind.options));
  expect(new Set(verdicts.flatMap(({ changes }) => changes.flatMap(Object.keys)))).toEqual(
    new Set(Object.keys(Change.shape)),
  );
});

it("keeps users' text as text in every place", async () => {
  const written = [];
  const markup = (name) => {
    written.push(`<i>${name}</i> [a](b) *c*`);
    return `${written.at(-1)}\x1b[2J`;
  };
  const commitInfo = { hash: hashOf(2), parents: [], date: "2024-06-01", repo: "javascript:void(0)" };
  const { texts } = await render(
    job("regression", {
      summary: markup("summary"),
      notes: [markup("note")],
      failure: { ...failure, message: markup("failure") },
      diagnosis: { kind: "race", kernel: markup("kernel"), file: markup("source"), hint: markup("hint") },
      changes: [
        change({
          from: markup("from"),
          suspects: [markup("suspect"), "12.4"],
          suspectsReason: markup("reason"),
          kernels: [{ name: markup("moved"), registers: { from: 1, to: 2 } }],
          dependencies: [{ name: markup("dependency"), from: markup("version"), to: "2" }],
          commit: hashOf(2),
          commitInfo: { ...commitInfo, subject: markup("subject"), author: markup("author") },
          hunks: [{ ...hunk(0, markup("file")), diff: `@@ -1 +1 @@\n+${markup("diff")}` }],
          machineCode: [sass(markup("compiled"), markup("header"), markup("instruction"))],
        }),
      ],
    }),
  );
  expect(missingFrom(texts, written)).toEqual([]);
  expect(texts.terminal).not.toContain("\x1b");
  expect(await comment.locator("i, em, a").count()).toBe(0);
  expect(await page.locator('main i, main em, a[href="b"], a[href^="javascript"]').count()).toBe(0);
});
