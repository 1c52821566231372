import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, it } from "vitest";
import { markdownOf } from "./markdown.ts";

const HASH = "0123456789abcdef".repeat(3).slice(0, 40);

const trial = (candidate, outcome, reason, metrics = {}) => ({
  level: "axis",
  candidate,
  outcome,
  reason,
  metrics,
  observation: {},
});

/** A finished job. `text` gives each string that a user or a program could have written. */
function jobWith(text = (usual) => usual, copies = 1) {
  const many = (item) => Array(copies).fill(item);
  const change = {
    kind: "regression",
    from: text("5.7.3"),
    to: text("5.8.0"),
    suspects: [text("5.8.0")],
    confidence: 0.9987,
    rate: { failures: 3, runs: 10 },
    commit: HASH,
    commitInfo: {
      hash: HASH,
      subject: text("Pad the tiles (#12)"),
      author: text("Test"),
      date: text("2024-06-01T00:00:00Z"),
      repo: "https://example.com/acme/gpu.git",
    },
    hunks: many({
      file: text("src/array.jl"),
      startLine: 41,
      endLine: 44,
      diff: text("@@ -41 +41 @@\n-a\n+b"),
    }),
    hunkCount: 30,
    revertCures: true,
  };
  return {
    state: "done",
    request: { files: {} },
    searches: [{ level: "axis", points: [{ candidate: "5.7.3" }, { candidate: "5.8.0" }] }],
    trials: [
      ...Array.from({ length: copies }, (_, at) =>
        trial(text(`5.8.${at}`) + " ".repeat(at), "fail", text("code 700")),
      ),
      trial("5.7.3", "pass"),
      trial("5.7.3", "pass"),
    ],
    verdict: {
      kind: "regression",
      summary: text("It fails from CUDA 5.8.0."),
      changes: many(change),
      diagnosis: {
        kind: "illegal-address",
        kernel: text("fill"),
        file: text("a.jl"),
        line: 3,
        access: "write",
        bytes: 4,
        threads: text("every odd thread"),
        hint: text("The pointer is null."),
      },
      notes: many(text("Julia 1.11 could not be had.")),
    },
  };
}

it("gives the answer first, then the lines, then the versions", () => {
  const pullRequest = { number: 12, url: "https://example.com/acme/gpu/pull/12" };
  expect(markdownOf(jobWith(), { url: "https://example.org/jobs/1", pullRequest })).toMatchInlineSnapshot(`
    "**Regression.** It fails from CUDA 5.8.0.

    - **Between:** \`5.7.3\` → \`5.8.0\`, 99.8% sure, failed 3 of 10 runs
    - **Commit:** [\`01234567\`](https://example.com/acme/gpu/commit/0123456789abcdef0123456789abcdef01234567) Pad the tiles ([#12](https://example.com/acme/gpu/pull/12)) (Test, 2024-06-01)
    - **Lines:** \`src/array.jl:41-44\` (1 of 30 hunks). Reverting it on the new end undoes the change.
    - **Diagnosis:** illegal address in \`fill\` at \`a.jl:3\`; write of 4 bytes by every odd thread. The pointer is null.

    > Julia 1.11 could not be had.

    \`\`\`diff
    --- a/src/array.jl
    +++ b/src/array.jl
    @@ -41 +41 @@
    -a
    +b
    \`\`\`

    <details><summary>Versions tested (2)</summary>

    | Candidate | Result | Why |
    | --- | --- | --- |
    | \`5.7.3\` | ✅ pass × 2 |  |
    | \`5.8.0\` | ❌ fail | code 700 |

    </details>

    [Every trial, on the dashboard](https://example.org/jobs/1)"
  `);
});

it("words a step in a metric, and several suspects", () => {
  const job = jobWith();
  job.request.metric = "kernel-time";
  job.trials = [trial("5.7.3", "pass", undefined, { "kernel-time": 0.002 })];
  Object.assign(job.verdict.changes[0], {
    rate: undefined,
    ratio: 1.25,
    levels: { from: 0.002, to: 0.0025 },
    suspects: ["5.7.4", "5.8.0"],
  });
  expect(markdownOf(job)).toMatch(
    /2 ms → 2.5 ms, \+25.0%, 99.8% sure\n- \*\*Suspects:\*\* one of `5.7.4`, `5.8.0`.*\| `5.7.3` \| 2 ms/s,
  );
});

it("says how a job ended that has no verdict", () => {
  const job = { ...jobWith(), verdict: null, trials: [] };
  expect(markdownOf({ ...job, state: "failed", error: "No toolkit 12.7 exists." })).toBe(
    "**The job failed.** No toolkit 12.7 exists.",
  );
  expect(markdownOf({ ...job, state: "cancelled" })).toBe("**Cancelled.**");
});

it("fits a comment and keeps the answer under ten lines, however much there is", () => {
  const text = markdownOf(jobWith(() => "`| a ".repeat(3000), 200));
  expect(text.length).toBeLessThan(51_000);
  expect(
    text
      .split("```diff")[0]
      .split("\n")
      .filter((line) => /\w/.test(line)).length,
  ).toBeLessThan(10);
});

it("lets no text add markup, a mention, a reference or a link", () => {
  const renderer = new MarkdownIt({ html: true });
  const outsideCode = (job) => renderer.render(markdownOf(job)).replace(/<code( [^>]*)?>[^<]*<\/code>/g, "");
  const tagsOf = (html) => html.match(/<[^>]*>/g);
  const usual = tagsOf(outsideCode(jobWith()));
  const pieces =
    "@all #1 GH-1 ` ``` ~~~ \\ | * _ ~ $ [a](b) ![ <img> </details> <!-- &#64; :tada: www.a.b http://a.b 1. - > = a . ( )".split(
      " ",
    );
  const texts = fc.array(fc.constantFrom(...pieces, " ", "\n", "\r", "\0"), { maxLength: 8 });
  fc.assert(
    fc.property(texts, (parts) => {
      const html = outsideCode(jobWith(() => `${parts.join("")} z`));
      expect(tagsOf(html)).toEqual(usual);
      expect(html.replace(/<[^>]*>/g, "")).not.toMatch(/[@#$]|(^|\W)(GH-1|www\.)|http:|:tada:/);
    }),
    { seed: 1, numRuns: 300 },
  );
});

const measured = (trials) => ({
  ...jobWith(),
  verdict: null,
  request: { files: {}, metric: "wall-time" },
  searches: [],
  trials,
});

it("gives a candidate the median that the chart shows, and its failures beside it", () => {
  const runs = [1, 2].map((seconds) => trial("5.8", "pass", undefined, { "wall-time": seconds }));
  const job = measured([...runs, trial("5.8", "fail", "too slow", { "wall-time": 300 })]);
  expect(markdownOf(job)).toContain("| `5.8` | 1.5 s, ❌ fail × 1 | too slow |");
});

it("keeps the failing rows of a table that is too long", () => {
  const trials = Array.from({ length: 200 }, (_, at) => trial(`v${at}`, at === 150 ? "fail" : "pass"));
  expect(markdownOf(measured(trials))).toMatch(
    /`v149` .*\n.*`v150` . ❌ fail.*\n.*`v151`[\s\S]*and 140 more/,
  );
});
