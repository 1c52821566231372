// Seeded jobs with known answers, through the real command and through `git bisect run`.
// Usage: npx tsx bench/campaign.ts [dist/lib/cubisect.js] [1-1000, or seeds such as 4,17]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { range, sum } from "d3-array";
import pMap from "p-map";
import { bundles, otherArguments } from "./bundles.ts";
import { drawJob } from "./campaign/jobs.ts";
import { play, type Score } from "./campaign/play.ts";

const TARGETS = { wrongIfDeterministic: 0, wrongOtherwise: 0.01, inconclusive: 0.05 };

const [wanted = "1-1000"] = otherArguments;
const seeds = wanted.split(",").flatMap((part) => {
  const [first, last = first] = part.split("-").map(Number);
  return range(first, last + 1);
});
const cubisect = [process.execPath, bundles[0]];
const home = process.env.CUBISECT_HOME ?? mkdtempSync(join(tmpdir(), "cubisect-bench-"));
if (!process.env.CUBISECT_HOME) process.on("exit", () => rmSync(home, { recursive: true }));

// The native runner is built once for each machine, not for each job.
writeFileSync(join(home, "empty.sh"), "true\n");
const env = { ...process.env, CUBISECT_HOME: home };
execFileSync(cubisect[0], [cubisect[1], "run", join(home, "empty.sh")], { env, stdio: "ignore" });

const played = await pMap(
  seeds.map(drawJob),
  async (job) => {
    const scores = await play(job, cubisect, home);
    const { result, said } = scores.ours;
    if (result !== "right")
      console.log(`${job.seed} is ${result} (#${job.culprits}; ${job.traps.join(", ")}): ${said}`);
    return { job, ...scores };
  },
  { concurrency: availableParallelism() },
);

const count = (scores: Score[], result: Score["result"]) =>
  scores.filter((one) => one.result === result).length;
const groups = { Deterministic: true, "With chance": false };
const rows = Object.entries(groups).flatMap(([jobs, isDeterministic]) =>
  (["ours", "git"] as const).map((tool) => {
    const scores = played
      .filter(({ job }) => job.isDeterministic === isDeterministic)
      .map((one) => one[tool]);
    return {
      jobs,
      tool: tool === "git" ? "git bisect run" : "cubisect",
      count: scores.length,
      right: count(scores, "right"),
      "to one commit": scores.filter(({ suspects }) => suspects === 1).length,
      wrong: count(scores, "wrong"),
      inconclusive: count(scores, "inconclusive"),
      "mean seconds": Number((sum(scores, ({ seconds }) => seconds) / scores.length).toFixed(2)),
    };
  }),
);
console.table(rows);

const [steady, , flaky] = rows;
const met =
  steady.wrong <= TARGETS.wrongIfDeterministic &&
  flaky.wrong <= TARGETS.wrongOtherwise * flaky.count &&
  steady.inconclusive + flaky.inconclusive <= TARGETS.inconclusive * played.length;
console.log(
  `${met ? "Meets" : "MISSES"} no wrong culprit if deterministic, 1% otherwise, and 5% inconclusive.`,
);
if (!met) process.exitCode = 1;
