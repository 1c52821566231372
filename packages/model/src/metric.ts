import type { Kernel, Observation } from "./observation.ts";

export interface Metric {
  name: string;
  /** Values are stored in this unit. A count has none, and a program gives that of its own metrics. */
  unit?: "s" | "B";
  /** The stage that gives it. A metric of the build needs no run. */
  stage: "build" | "run";
  /** An environment always gives the same value, so one sample is enough. */
  exact: boolean;
  /** What that stage needs to itself, so that other work cannot skew the value. */
  exclusive?: "gpu" | "machine";
  /** The first run of an environment includes its warm-up, and is not counted. */
  skipsFirstRun?: boolean;
  from:
    | { kind: "duration" }
    | { kind: "output" }
    | { kind: "gpu-memory" }
    | { kind: "kernels"; fact: KernelFact; total: "sum" | "max"; withTransfers?: boolean };
}

export type KernelFact = keyof Pick<Kernel, "seconds" | "launches" | "registers" | "spillBytes">;

/** The metrics that cubisect measures itself. */
export const METRICS: readonly Metric[] = [
  {
    name: "gpu-time",
    unit: "s",
    stage: "run",
    exact: false,
    exclusive: "gpu",
    from: { kind: "kernels", fact: "seconds", total: "sum", withTransfers: true },
  },
  {
    name: "kernel-time",
    unit: "s",
    stage: "run",
    exact: false,
    exclusive: "gpu",
    from: { kind: "kernels", fact: "seconds", total: "sum" },
  },
  // Autotuning and timed loops make these two differ between runs, and depend on what else uses the GPU.
  {
    name: "gpu-memory",
    unit: "B",
    stage: "run",
    exact: false,
    exclusive: "gpu",
    from: { kind: "gpu-memory" },
  },
  {
    name: "launches",
    stage: "run",
    exact: false,
    exclusive: "gpu",
    from: { kind: "kernels", fact: "launches", total: "sum" },
  },
  {
    name: "wall-time",
    unit: "s",
    stage: "run",
    exact: false,
    exclusive: "machine",
    skipsFirstRun: true,
    from: { kind: "duration" },
  },
  {
    name: "compile-time",
    unit: "s",
    stage: "build",
    exact: false,
    exclusive: "machine",
    from: { kind: "duration" },
  },
  {
    name: "registers",
    stage: "build",
    exact: true,
    from: { kind: "kernels", fact: "registers", total: "max" },
  },
  {
    name: "spill-bytes",
    unit: "B",
    stage: "build",
    exact: true,
    from: { kind: "kernels", fact: "spillBytes", total: "sum" },
  },
];

/** Any name that is not in the table is one that the program prints, and may be a timing of any kind. */
export function metricNamed(name: string): Metric {
  const printed: Metric = {
    name,
    stage: "run",
    exact: false,
    exclusive: "machine",
    from: { kind: "output" },
  };
  return METRICS.find((metric) => metric.name === name) ?? printed;
}

export const BUILD_METRICS = METRICS.filter(({ stage }) => stage === "build").map(({ name }) => name);

/** The unit of a metric's values: the table's, or the one that the program gave in these trials. */
export function unitOf(
  name: string,
  trials: { observation: Pick<Observation, "units"> }[],
): string | undefined {
  const given = trials.find(({ observation: { units = {} } }) => Object.hasOwn(units, name));
  return metricNamed(name).unit ?? given?.observation.units?.[name];
}
