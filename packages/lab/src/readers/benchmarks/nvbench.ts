import * as z from "zod";
import { type BenchmarkTool, type Figure, figureOf, unitOfCounter } from "./figure.ts";

const TIME = "nv/cold/time/gpu/mean";

const Summary = z.object({
  tag: z.string(),
  data: z.array(z.object({ name: z.string(), value: z.unknown() })).nullish(),
});

const Benchmark = z
  .object({
    name: z.string(),
    states: z.array(z.object({ name: z.string(), summaries: z.array(Summary).nullish() })),
  })
  .transform(({ name, states }) =>
    states.flatMap((state) => {
      const title = states.length === 1 ? name : `${name}/${state.name}`;
      return (state.summaries ?? []).flatMap(({ tag, data }): Figure[] => {
        if (!/\/(mean|item_rate|bytes_per_second|utilization)$/.test(tag)) return [];
        const value = Number(data?.find((datum) => datum.name === "value")?.value ?? Number.NaN);
        const figure = figureOf(`${title}:${tag}`, value, tag.includes("/time/") ? "s" : unitOfCounter(tag));
        return tag === TIME ? [{ ...figure, name: title }, figure] : [figure];
      });
    }),
  );

const Results = z.object({ benchmarks: z.array(Benchmark.catch([])) });

export const nvbench: BenchmarkTool = {
  fromJson: (json) => Results.safeParse(json).data?.benchmarks.flat() ?? [],
};
