import { metricNamed, type Observation } from "@cubisect/model";
import { investigate } from "../../investigate.ts";
import { LETTERS, observed } from "../../testing/observations.ts";
import { requestFor, type Script, ScriptedLab } from "../../testing/scripted-lab.ts";

/** A value of the metric, a letter of `LETTERS`, or a whole observation. */
export type Result = number | string | Observation;
export type Results = (position: number, run: number) => Result;

/** A lab of `count` candidates that gives one metric. `run` counts all of the lab's trials, from 0. */
export function measuredLab(
  metric: string,
  count: number,
  results: Results,
  script: Script = {},
): ScriptedLab {
  let run = 0;
  const { stage } = metricNamed(metric);
  const lab: ScriptedLab = new ScriptedLab({
    history: ".".repeat(count),
    observe({ selection }) {
      const result = results(Number(lab.candidateOf(selection) ?? 0), run++);
      if (typeof result === "number") return observed({ stage, metrics: { [metric]: result } });
      return typeof result === "string" ? LETTERS[result] : result;
    },
    ...script,
  });
  return lab;
}

/** A whole job, with no drill-down. */
export function measureJob(
  options: { metric: string; kind?: string },
  count: number,
  results: Results,
  script?: Script,
) {
  const plan = options.kind === "run" ? { axes: [], pins: { toolkit: "0" } } : undefined;
  const lab = measuredLab(options.metric, count, results, { plan, ...script });
  return investigate(requestFor({ drill: false, ...options }), lab);
}
