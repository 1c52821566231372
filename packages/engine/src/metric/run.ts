import { measuresSuite, type Selection } from "@cubisect/model";
import { formatAmount, plural, sentence } from "@cubisect/wording";
import type { Answer } from "../failure/criterion.ts";
import type { Investigation } from "../investigation.ts";
import { runOnce } from "../run-once.ts";
import { inconclusive } from "../wording.ts";
import { measureAll, resultsOf } from "./measure.ts";
import { metricCriterion, metricOf, readingOf } from "./reading.ts";
import { Sampler } from "./sampler.ts";

/** Measures one environment, once it has passed as any run must. A single metric's value is the one cell of the matrix. */
export async function runMetric(investigation: Investigation, selection: Selection): Promise<Answer> {
  const { name } = metricOf(investigation.request);
  const answer = await runOnce(investigation, selection);
  const [first] = investigation.trials;
  if (!first || answer.verdict.kind !== "never-fails") return answer;

  if (measuresSuite(investigation.request)) {
    const reading = readingOf(investigation.request, first.observation);
    if (reading.kind !== "value")
      return { verdict: inconclusive(`No benchmark was measured: ${reading.reason}`) };
    return { verdict: { ...answer.verdict, summary: `One run gave ${plural(reading.value, "benchmark")}.` } };
  }
  const sampler = new Sampler(investigation, () => ({ ...first, selection }));
  sampler.record(0, { trial: investigation.rejudge(first, metricCriterion(investigation.request)) });
  await measureAll(sampler, [0]);
  const [result] = resultsOf(sampler, [0]);
  if (result?.value === undefined) {
    return {
      verdict: inconclusive(`${name} could not be measured: ${result?.reason ?? sampler.stopped}`),
    };
  }
  const [low, high] = (result.interval ?? []).map((bound) => formatAmount(bound, name, result.unit));
  const doubt = low ? ` (${low} to ${high}, from ${result.samples} samples)` : "";
  const summary = sentence(`${name} is ${formatAmount(result.value, name, result.unit)}${doubt}`);
  return { verdict: { ...answer.verdict, summary, matrix: { axes: [], cells: [{ at: [], ...result }] } } };
}
