import type { Plan, Trial } from "@cubisect/model";
import { chanceOfLuck } from "@cubisect/search";
import { group, range } from "d3-array";
import pMap from "p-map";
import { type Answer, criterionFor, isCertain, type Target } from "../failure/criterion.ts";
import { type Entry, targetFailure } from "../failure/target.ts";
import type { Investigation } from "../investigation.ts";
import { orderFor } from "../order.ts";
import { cellsOf } from "./cells.ts";
import { verdictOf } from "./verdict.ts";

/** Reruns of failing cells that show how often they fail. A first failure says nothing of that. */
const RATE_RUNS = 4;

/** Tests every combination of the axes' candidates, and repeats those whose pass may have been luck. */
export async function sweep(investigation: Investigation, plan: Plan): Promise<Answer> {
  const { request, lab } = investigation;
  const cells = cellsOf(plan);
  const entries: Entry[] = [];
  const each = <Result>(items: Iterable<number>, work: (item: number) => Promise<Result>) =>
    pMap(items, work, { concurrency: lab.parallel });
  let target: Target = {};
  let isCutShort = false;

  const test = async (position: number): Promise<Trial | undefined> => {
    const { at = [], selection = {} } = cells[position] ?? {};
    const order = orderFor(request, selection);
    const tested = await investigation.test(
      { level: "axis", candidate: at.join(" ") || "default", order },
      criterionFor(request, target),
    );
    if (tested) entries.push({ position, trial: tested.trial });
    else isCutShort = true;
    return tested?.trial;
  };
  const showing = (outcome: Trial["outcome"]) =>
    entries
      .filter(({ trial }) => trial.outcome === outcome)
      .map(({ position }) => position)
      .sort((a, b) => a - b);

  await each(cells.keys(), test);
  target = targetFailure(request, entries, 0);
  for (const entry of entries)
    entry.trial = investigation.rejudge(entry.trial, criterionFor(request, target));

  const [failing, passing] = [showing("fail"), showing("pass")];
  if (failing.length > 0 && passing.length > 0 && !isCertain(target)) {
    const reruns = await each(range(RATE_RUNS), (run) => test(failing.at(-1 - (run % failing.length)) ?? 0));
    const count = (outcome: Trial["outcome"]) => reruns.filter((trial) => trial?.outcome === outcome).length;
    const faulty = { failures: 1 + count("fail"), passes: count("pass") };
    await each(passing, async (position) => {
      // Output that never repeats shows only when the reference is run again.
      for (let passes = 1; passes < 2 || chanceOfLuck(passes, faulty) > 1 - request.confidence; passes++) {
        if ((await test(position))?.outcome !== "pass") break;
      }
    });
  }
  const byCell = group(entries, ({ position }) => position);
  const spent = isCutShort ? investigation.spent : undefined;
  return { verdict: verdictOf({ request, axes: plan.axes, cells, entries: byCell, target, spent }), target };
}
