import * as z from "zod";
import { type BenchmarkTool, type Figure, figureOf, unitOfCounter } from "./figure.ts";

const Run = z
  .looseObject({
    name: z.string(),
    run_name: z.string().optional(),
    aggregate_name: z.literal("median").optional(),
    error_occurred: z.literal(false).optional(),
    skipped: z.literal(false).optional(),
    real_time: z.number(),
    cpu_time: z.number(),
    time_unit: z.enum(["ns", "us", "ms", "s"]),
  })
  .transform(({ name, run_name = name, real_time, cpu_time, time_unit, ...rest }): Figure[] => [
    figureOf(run_name, real_time, time_unit),
    figureOf(`${run_name}:cpu_time`, cpu_time, time_unit),
    ...Object.entries(rest).flatMap(([key, value]) =>
      typeof value === "number" && !/_index$|^(repetitions|threads|iterations)$/.test(key)
        ? figureOf(`${run_name}:${key}`, value, unitOfCounter(key))
        : [],
    ),
  ]);

const Results = z.object({ benchmarks: z.array(Run.catch([])) });

const HEADING = /^Benchmark +Time +CPU +Iterations/m;
const ROW = /^(\S.{0,300}?) +([\d.]+) (ns|us|ms|s) +[\d.]+ \3 +\d+( |\r?$)/gm;

export const googleBenchmark: BenchmarkTool = {
  fromJson: (json) => Results.safeParse(json).data?.benchmarks.flat() ?? [],

  fromTable(stdout) {
    if (!HEADING.test(stdout)) return [];
    const rows = [...stdout.matchAll(ROW)].map(([, name = "", time, unit]) =>
      figureOf(name, Number(time), unit),
    );
    // Repeated runs are followed by rows for their mean, median and deviation.
    const repeated = new Set(rows.flatMap(({ name }) => /.*(?=_stddev$)/.exec(name) ?? []));
    return rows.flatMap((row) => {
      const [, name = "", aggregate] = /^(.*)_([a-z]+)$/.exec(row.name) ?? [];
      if (!repeated.has(name)) return row;
      return aggregate === "median" ? { ...row, name } : [];
    });
  },
};
