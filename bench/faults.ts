// npx tsx bench/faults.ts [SEED] [BUNDLE.js]...   200 jobs on 3 workers, through 50 kills
import { faultRun } from "../test/service/fixture/fault-run.ts";
import { forEachBundle, otherArguments } from "./bundles.ts";

const run = { jobs: 200, workers: 3, kills: 50, seed: Number(otherArguments[0] ?? 1) };
await forEachBundle(async () => {
  const began = Date.now();
  const { killed, resumed, faulty } = await faultRun(run);

  const victims = Object.entries(killed).map(([victim, times]) => `${victim} ${times}`);
  console.log(
    `Seed ${run.seed}: ${run.jobs} jobs on ${run.workers} workers, in ${Math.round((Date.now() - began) / 1000)} s.`,
  );
  console.log(`kill -9: ${victims.join(", ")}. ${resumed} jobs were resumed by another worker.`);
  console.log(faulty.join("\n") || "None was lost, stuck or wrong, or ended twice.");
  if (faulty.length > 0) process.exitCode = 1;
});
