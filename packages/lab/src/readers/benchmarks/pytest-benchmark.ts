import { rollup } from "d3-array";
import * as z from "zod";
import { type BenchmarkTool, figureOf } from "./figure.ts";

const Results = z.object({
  benchmarks: z.array(
    z.object({ name: z.string(), fullname: z.string(), stats: z.object({ median: z.number() }) }),
  ),
});

/** A table's heading, with its unit and its columns, and then its rows between two rules. */
const TABLE = /^Name \(time in (\S+)\) +(.*)\r?\n-+\r?\n((?:[^-\n].*\r?\n)+)/gm;

export const pytestBenchmark: BenchmarkTool = {
  fromJson(json) {
    const benchmarks = Results.safeParse(json).data?.benchmarks ?? [];
    const counts = rollup(
      benchmarks,
      ({ length }) => length,
      ({ name }) => name,
    );
    return benchmarks.map(({ name, fullname, stats }) =>
      figureOf(counts.get(name) === 1 ? name : fullname, stats.median, "s"),
    );
  },

  fromTable: (stdout) =>
    [...stdout.matchAll(TABLE)].flatMap(([, unit, heading = "", rows = ""]) => {
      const columns = heading.trim().split(/ {2,}/);
      const median = columns.indexOf("Median");
      if (median < 0) return [];
      return rows
        .trim()
        .split("\n")
        .map((row) => {
          // A figure may be followed by its ratio to the best, as in "2,090.12 (275.60)".
          const words = row
            .trim()
            .split(/ +/)
            .filter((word) => !/^\((>?[\d.]+|inf)\)$/.test(word));
          const figures = words.splice(-columns.length);
          return figureOf(words.join(" "), Number(figures[median]?.replaceAll(",", "")), unit);
        });
    }),
};
