import { type Plan, required, type Trial } from "@cubisect/model";
import { group, range } from "d3-array";
import { mayBeLuck } from "../check.ts";
import { type Answer, criterionFor, isCertain, type Target } from "../failure/criterion.ts";
import { settleOutput } from "../failure/noise/checks.ts";
import { whyIncomparable } from "../failure/noise/trust.ts";
import { type Entry, targetFailure } from "../failure/target.ts";
import type { Investigation } from "../investigation.ts";
import { experimentFor } from "../order.ts";
import { type Cell, cellsOf } from "./cells.ts";
import { changesOf, isProven, type SweepEvidence } from "./changes.ts";
import { inParallel } from "./in-parallel.ts";
import { verdictOf } from "./verdict.ts";

/** How many reruns of failing cells estimate the failure rate, which a first failure does not show. */
const RATE_RUNS = 4;
/** How often the two sides of a change are rerun in turns before it is given up as unproven. */
const MOST_ROUNDS = 100;

/** Tests every combination of the axes' candidates, and repeats those whose pass may have been luck. */
export async function sweep(investigation: Investigation, plan: Plan): Promise<Answer> {
  const { request, lab } = investigation;
  const cells = cellsOf(plan);
  const entries: Entry[] = [];
  let target: Target = {};
  let isCutShort = false;

  const test = async ([position, cell]: [number, Cell]): Promise<Trial | undefined> => {
    const tested = await investigation.test(experimentFor(request, cell), criterionFor(request, target));
    if (tested) entries.push({ position, trial: tested.trial });
    else isCutShort = true;
    return tested?.trial;
  };
  const cellsThat = (outcome: Trial["outcome"]) =>
    [...cells.entries()].filter(([at]) =>
      entries.some(({ position, trial }) => position === at && trial.outcome === outcome),
    );

  await inParallel(lab, cells.entries(), test);
  target = targetFailure(request, entries, 0);
  for (const entry of entries)
    entry.trial = investigation.rejudge(entry.trial, criterionFor(request, target));

  const learnNoise = async () => {
    const settled = request.outputChanges ? await settleOutput(investigation, cells, entries) : target;
    if (settled) target = settled;
    else isCutShort = true;
  };
  await learnNoise();

  const [failing, passing] = [cellsThat("fail").reverse(), cellsThat("pass")];
  if (failing.length > 0 && passing.length > 0 && !isCertain(target)) {
    const cycled = range(RATE_RUNS).flatMap(() => failing);
    const reruns = await inParallel(lab, cycled.slice(0, RATE_RUNS), test);
    const count = (outcome: Trial["outcome"]) => reruns.filter((trial) => trial?.outcome === outcome).length;
    const faulty = { failures: 1 + count("fail"), passes: count("pass") };
    const confirmPass = async (cell: [number, Cell]) => {
      // Each is run at least twice, which reveals output that differs from run to run.
      for (let passes = 1; passes < 2 || mayBeLuck(request, passes, faulty); passes++) {
        if ((await test(cell))?.outcome !== "pass") break;
      }
    };
    await inParallel(lab, passing, confirmPass);
    await learnNoise();
  }
  const evidence = (): SweepEvidence => {
    const byCell = group(entries, ({ position }) => position);
    const trialsOf = (position: number) => byCell.get(position)?.map(({ trial }) => trial) ?? [];
    return { axes: plan.axes, cells, trialsOf, target };
  };
  for (let round = 0; round < MOST_ROUNDS && !isCutShort && !whyIncomparable(entries, target); round++) {
    const unproven = changesOf(evidence()).filter((change) => !isProven(change, request.confidence));
    if (unproven.length === 0) break;
    const sides = new Set(unproven.flatMap((change) => change.cells));
    await inParallel(lab, sides, (position) => test([position, required(cells[position], "A cell")]));
  }
  const spent = isCutShort ? investigation.spent : undefined;
  return { verdict: verdictOf({ ...evidence(), request, entries, spent }), target };
}
