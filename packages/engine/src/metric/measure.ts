import { required, unitOf } from "@cubisect/model";
import { interleave, type Measurement, measure } from "@cubisect/search";
import { group } from "d3-array";
import type { CellResult } from "../sweep/cells.ts";
import { rounded } from "./changes.ts";
import { metricOf, precisionOf } from "./reading.ts";
import type { Sampler } from "./sampler.ts";

/** How many samples a noisy metric gets. Three are enough to outvote a spike. */
const SAMPLES = { fewest: 3, most: 10 };

/** Samples every subject in turn, until each one's interval is within --min-change. */
export async function measureAll(sampler: Sampler, subjects: number[]): Promise<void> {
  const { exact } = precisionOf(sampler.investigation.request);
  for (let round = 0; !sampler.stopped; round++) {
    const measurements = measurementsOf(sampler, subjects);
    const wanted = subjects.filter((at) => {
      const samples = sampler.trialsOf(at).length;
      const measurement = measurements.get(at);
      if (sampler.givenUp(at) || samples >= (exact ? 1 : SAMPLES.most)) return false;
      return !measurement?.precise || samples < (Number.isFinite(measurement.value) ? SAMPLES.fewest : 2);
    });
    if (wanted.length === 0) return;
    await sampler.take(
      interleave(
        wanted.map((at) => [at, 1] as const),
        round,
      ),
    );
  }
}

/** The result of each subject, or undefined for one that was never sampled. */
export function resultsOf(sampler: Sampler, subjects: number[]): (CellResult | undefined)[] {
  const { exact } = precisionOf(sampler.investigation.request);
  const measurements = measurementsOf(sampler, subjects);
  return subjects.map((at) => {
    const givenUp = sampler.givenUp(at);
    if (givenUp) return { outcome: givenUp.outcome, reason: givenUp.reason };
    const trials = sampler.trialsOf(at);
    const samples = trials.length;
    if (samples === 0) return undefined;
    const { value, interval } = measurements.get(at) ?? {};
    if (value === undefined) return { outcome: "untestable", reason: "its samples disagree", samples };
    if (!Number.isFinite(value)) return { outcome: "fail", reason: "it went over the time limit", samples };
    const unit = unitOf(metricOf(sampler.investigation.request).name, trials);
    const bounds = interval &&
      !exact && { interval: [rounded(interval[0]), rounded(interval[1])] as [number, number] };
    return { outcome: "pass", value: rounded(value), ...(unit && { unit }), ...bounds, samples };
  });
}

/** Each GPU has its own noise, so the subjects of each are measured separately. */
function measurementsOf(sampler: Sampler, subjects: number[]): Map<number, Measurement> {
  const precision = precisionOf(sampler.investigation.request);
  const byGpu = group(subjects, (at) => sampler.subjectAt(at).selection.gpu);
  return new Map(
    [...byGpu.values()].flatMap((own) =>
      measure(sampler.series(own).samples, precision).map(
        (one) => [required(own[one.position], "A subject"), one] as const,
      ),
    ),
  );
}
