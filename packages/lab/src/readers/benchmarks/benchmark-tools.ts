// Reads what Julia's `BenchmarkTools.save` writes: versions, and then values, each as its type's name and its fields.
import { median } from "d3-array";
import * as z from "zod";
import { type BenchmarkTool, type Figure, figureOf } from "./figure.ts";

const MOST_DEPTH = 16;

const Saved = z.tuple([z.object({ BenchmarkTools: z.string() }), z.array(z.unknown())]);

const Value = z.union([
  z.tuple([z.literal("BenchmarkGroup"), z.object({ data: z.record(z.string(), z.unknown()) })]),
  z.tuple([z.literal("Trial"), z.object({ times: z.array(z.number()) })]),
  z.tuple([z.literal("TrialEstimate"), z.object({ time: z.number() })]),
]);

export const benchmarkTools: BenchmarkTool = {
  fromJson(json) {
    const [, values = []] = Saved.safeParse(json).data ?? [];
    return values.flatMap((value, index) => figuresIn(value, values.length > 1 ? [String(index + 1)] : []));
  },
};

function figuresIn(value: unknown, path: string[]): Figure[] {
  const [, fields] = Value.safeParse(value).data ?? [];
  if (!fields || path.length > MOST_DEPTH) return [];
  if ("data" in fields)
    return Object.entries(fields.data).flatMap(([name, member]) => figuresIn(member, [...path, name]));
  const nanoseconds = "time" in fields ? fields.time : median(fields.times);
  return nanoseconds === undefined ? [] : [figureOf(path.join("/") || "benchmark", nanoseconds, "ns")];
}
