// A suite is all the benchmarks of a run whose names match a glob.
import { METRICS } from "./metric.ts";
import type { Observation } from "./observation.ts";
import type { JobOptions } from "./options.ts";
import { compilePattern } from "./pattern.ts";

export const WHOLE_SUITE = "*";

export interface Benchmark {
  value: number;
  unit?: string;
}

/** Whether `--metric` is a glob. A comparison always takes it as one, and a run does if it starts or ends with a star. */
export function measuresSuite({ kind, metric }: { kind: string; metric?: string }): boolean {
  return kind === "compare" || (kind === "run" && metric !== undefined && /^\*|\*$/.test(metric));
}

/**
 * Gives a function that finds a suite in what a trial saw. The glob is tried on what the program reports, then on the
 * metrics that cubisect measures, and then on the kernels' names.
 */
export function suiteReader({ metric = WHOLE_SUITE, kernel }: Pick<JobOptions, "metric" | "kernel">) {
  const matching = (pattern: string | undefined) => {
    const compiled = pattern && compilePattern(pattern);
    return ([name]: Named) => !compiled || compiled.find(name) !== undefined;
  };
  const isWanted = matching(
    metric === WHOLE_SUITE ? undefined : `^${metric.split("*").map(literally).join(".*")}$`,
  );
  const isPicked = matching(kernel);
  // Two colons are a C++ scope, as in `cub::sort*`.
  const withCounters = metric.replaceAll("::", "").includes(":");

  return (observation: Observation): Map<string, Benchmark> => {
    const groups = [
      reportedIn(observation, withCounters),
      metric === WHOLE_SUITE ? [] : builtInOf(observation),
      kernelsOf(observation).filter(isPicked),
    ];
    return new Map(groups.map((some) => some.filter(isWanted)).find(({ length }) => length > 0));
  };
}

/** More of a rate is better, whatever `--higher-is-better` says of the rest of a suite. */
export function isRate(unit: string | undefined): boolean {
  return unit !== undefined && /\/s(ec)?$|flops$/i.test(unit);
}

/** The options with which any other job measures one benchmark of a suite. */
export function optionsMeasuring(
  name: string,
  observation: Observation,
): Pick<JobOptions, "metric" | "kernel"> {
  return Object.hasOwn(observation.metrics, name)
    ? { metric: name }
    : { metric: "gpu-time", kernel: `^${literally(name)}$` };
}

/** Ranks changes, so that a doubling equals a halving. A change from, to or below zero has no such size, and ranks highest. */
export function sizeOfChange({ ratio }: { ratio: number | null }): number {
  return ratio !== null && ratio > 0 ? Math.abs(Math.log(ratio)) : Number.MAX_VALUE;
}

function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

type Named = [name: string, benchmark: Benchmark];

/** A counter, named `BENCHMARK:COUNTER`, mostly repeats its benchmark's time, so it must be asked for. */
function reportedIn({ metrics, units = {} }: Observation, withCounters: boolean): Named[] {
  const isCounter = (name: string) =>
    name.includes(":") && Object.hasOwn(metrics, name.replace(/:[^:]*$/, ""));
  return Object.entries(metrics)
    .filter(([name]) => !METRICS.some((own) => own.name === name) && (withCounters || !isCounter(name)))
    .map(([name, value]) => [name, { value, unit: Object.hasOwn(units, name) ? units[name] : undefined }]);
}

function builtInOf({ metrics }: Observation): Named[] {
  return METRICS.flatMap(({ name, unit }): Named[] => {
    const value = metrics[name];
    return value === undefined ? [] : [[name, { value, unit }]];
  });
}

function kernelsOf({ kernels, transfers = [] }: Observation): Named[] {
  return [...kernels, ...transfers].flatMap(({ name, seconds, warmSeconds: value = seconds }): Named[] =>
    value === undefined ? [] : [[name, { value, unit: "s" }]],
  );
}
