import {
  type Benchmark,
  type JobRequest,
  type Metric,
  measuresSuite,
  metricNamed,
  type Observation,
  required,
  runsProgram,
  suiteReader,
  WHOLE_SUITE,
} from "@cubisect/model";
import type { Precision } from "@cubisect/search";
import { listed } from "@cubisect/wording";
import type { Criterion, Judgement } from "../failure/criterion.ts";
import { symptomsOf } from "../failure/symptom.ts";

/** What one trial says of the metric. */
export type Reading = Judgement &
  (
    | { kind: "value"; value: number }
    /** The GPU was throttled or shared, which is no fault of the candidate. */
    | { kind: "disturbed" }
    /** A run gave no value, though another may. */
    | { kind: "missed" }
    /** The candidate gives no value, and no rerun would change that. */
    | { kind: "none" }
  );

export function metricOf({ metric }: JobRequest): Metric {
  return metricNamed(required(metric, "The request's metric"));
}

export function precisionOf(request: JobRequest): Precision {
  return { minChange: request.minChange, exact: metricOf(request).exact };
}

export function readingOf(request: JobRequest, observation: Observation): Reading {
  const { name, exact } = metricOf(request);
  const { stage, ending, obstacle, disturbed } = observation;
  if (obstacle) return { kind: "none", outcome: "untestable", reason: obstacle };

  const timed = !exact && stage === (runsProgram(request) ? "run" : "build");
  const [symptom] = symptomsOf(observation);
  if (measuresSuite(request)) return suiteReading(request, observation, timed);
  const timedOut = timed && ending.kind === "over-limit" && symptom?.kind === "time-limit";
  const withoutValue = stage === "run" ? "missed" : "none";
  if (symptom && !timedOut) return { kind: withoutValue, outcome: "other-failure", reason: symptom.message };
  if (timed && disturbed) {
    return { kind: "disturbed", outcome: "untestable", reason: `the GPU was ${disturbed}` };
  }
  if (timedOut) {
    const value = request.higherIsBetter ? -Infinity : Infinity;
    return { kind: "value", value, outcome: "fail", reason: symptom.message };
  }
  const value = new Map(Object.entries(observation.metrics)).get(name);
  if (value !== undefined) return { kind: "value", value, outcome: "pass" };
  return { kind: withoutValue, outcome: "untestable", reason: whyMissing(request, observation) };
}

/** A suite's value is the number of its benchmarks. A run that fails is a sample too, of those that it gave first. */
function suiteReading(request: JobRequest, observation: Observation, isTimed: boolean): Reading {
  const { stage, disturbed } = observation;
  const [symptom] = symptomsOf(observation);
  const { size: value } = suiteIn(request, observation);
  if (symptom)
    return { kind: stage === "run" ? "value" : "none", value, outcome: "fail", reason: symptom.message };
  if (isTimed && disturbed)
    return { kind: "disturbed", outcome: "untestable", reason: `the GPU was ${disturbed}` };
  if (value > 0) return { kind: "value", value, outcome: "pass" };
  const reason =
    request.metric === WHOLE_SUITE
      ? "it reports no benchmark, and no kernel was timed. To time the whole program, give --metric wall-time"
      : whyMissing(request, observation);
  return { kind: stage === "run" ? "missed" : "none", outcome: "untestable", reason };
}

/** The benchmarks that a trial measured. The times of a run that failed are not its true ones, unless it printed them. */
export function suiteIn(request: JobRequest, observation: Observation): Map<string, Benchmark> {
  if (observation.cudaError) return new Map();
  const read = suiteReader(request);
  if (symptomsOf(observation).length === 0) return read(observation);
  const printed = Object.entries(observation.metrics).filter(
    ([name]) => metricNamed(name).from.kind === "output",
  );
  return read({ ...observation, metrics: Object.fromEntries(printed), kernels: [], transfers: [] });
}

/** A trial that gives a value passes, and one that is too slow to give any fails. */
export function metricCriterion(request: JobRequest): Criterion {
  return {
    judge(observation) {
      const { outcome, reason } = readingOf(request, observation);
      return { outcome, ...(reason && { reason }) };
    },
  };
}

const MOST_NAMES = 8;

function whyMissing(request: JobRequest, { metrics, kernels, stdout, stderr }: Observation): string {
  const { name: metric, from, stage } = metricOf(request);
  const some = (names: string[]) =>
    listed(names.length > MOST_NAMES ? [...names.slice(0, MOST_NAMES), "more"] : names);
  if (from.kind === "gpu-memory") return "its use of GPU memory was not seen";
  if (from.kind !== "kernels") {
    if (`${stdout}\n${stderr}`.includes(`cubisect-metric ${metric}=`)) {
      return `it prints ${metric}, but not as a plain number such as 1200.5`;
    }
    return `it gives no metric ${metric}, only ${some(Object.keys(metrics))}`;
  }
  if (request.kernel && kernels.length > 0) {
    return `--kernel picks none of its kernels that has ${metric}; they are ${some(kernels.map(({ name }) => name))}`;
  }
  return stage === "run" ? "no kernel was timed" : "the build compiled no kernel";
}
