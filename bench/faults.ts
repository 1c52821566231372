// npx tsx bench/faults.ts [SEED] [FAULTS] [BUNDLE.js]...   by default 1,000 faults, with a job for each
import { faultRun } from "../test/service/fixture/fault-run.ts";
import { forEachBundle, otherArguments } from "./bundles.ts";

const [seed = 1, kills = 1000] = otherArguments.map(Number);
const run = { jobs: kills, workers: 1, remoteWorkers: 2, kills, seed };
await forEachBundle(async () => {
  const began = Date.now();
  const { killed, resumed, faulty } = await faultRun(run);

  const victims = Object.entries(killed).map(([victim, times]) => `${victim} ${times}`);
  console.log(
    `Seed ${run.seed}: ${run.jobs} jobs on ${run.workers} worker and ${run.remoteWorkers} remote ones, in ${Math.round((Date.now() - began) / 1000)} s.`,
  );
  console.log(`Faults: ${victims.join(", ")}. ${resumed} jobs were resumed by another worker.`);
  console.log(faulty.join("\n") || "None was lost, stuck or wrong, or ended twice.");
  if (faulty.length > 0) process.exitCode = 1;
});
