import type { Observation } from "@cubisect/model";
import { investigate } from "../../investigate.ts";
import { observed } from "../../testing/observations.ts";
import { requestFor, ScriptedLab } from "../../testing/scripted-lab.ts";

/** What a run of the old side (0) or the new (1) sees. `run` counts all of the lab's trials, from 0. */
export type SuiteRun = (side: number, run: number) => Partial<Observation>;

/** A whole comparison of two toolkits, "0" and "1". */
export function compareJob(results: SuiteRun, options: Record<string, unknown> = {}) {
  let run = 0;
  const lab = new ScriptedLab({
    history: "..",
    observe: ({ selection }) => observed(results(Number(selection.toolkit), run++)),
  });
  return investigate(requestFor({ kind: "compare", toolkit: "0,1", ...options }), lab);
}
