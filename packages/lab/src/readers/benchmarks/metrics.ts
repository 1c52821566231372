import type { Observation } from "@cubisect/model";
import { groups, sort } from "d3-array";
import { benchmarkTools } from "./benchmark-tools.ts";
import { type Figure, figureOf } from "./figure.ts";
import { googleBenchmark } from "./google-benchmark.ts";
import { nvbench } from "./nvbench.ts";
import { pytestBenchmark } from "./pytest-benchmark.ts";

const TOOLS = [googleBenchmark, nvbench, pytestBenchmark, benchmarkTools];

const MAX_METRICS = 5000;

/** The value takes in a comma between digits, and is then no number: 1,200 could be either of two. */
const LINE =
  /^[ \t]*cubisect-metric[ \t]+([^=\n]+)=[ \t]*([-+]?(?:[\d.]|,(?=\d))+(?:e[-+]?\d+)?)[ \t]*(\S*)/gim;
/** Any other word after a value is no unit. This one needs no escaping wherever it is shown. */
const UNIT = /^[\p{L}%][\p{L}\d/%]{0,19}$/u;

/**
 * The metrics in a run's output, and in the JSON `files` that it wrote. Of those with one name, a printed line or printed
 * JSON comes first, then a file, and then a tool's table.
 */
export function readMetrics(
  { stdout, stderr }: Pick<Observation, "stdout" | "stderr">,
  files: string[],
): Pick<Observation, "metrics" | "units"> & { notes: string[] } {
  const lines = [...`${stdout}\n${stderr}`.matchAll(LINE)].map(([, name = "", value, unit = ""]) =>
    figureOf(name.trim(), Number(value), UNIT.test(unit) ? unit : undefined),
  );
  const sources = [
    TOOLS.flatMap((tool) => tool.fromTable?.(stdout) ?? []),
    files.flatMap(readJson),
    [...lines, ...jsonIn(stdout).flatMap(readJson)],
  ];
  const all = [...new Map(sources.flatMap(medians).map((figure) => [figure.name, figure])).values()];
  const kept = all.slice(0, MAX_METRICS);
  const units = kept.flatMap(({ name, unit }) => (unit ? [[name, unit]] : []));
  return {
    metrics: Object.fromEntries(kept.map(({ name, value }) => [name, value])),
    units: units.length > 0 ? Object.fromEntries(units) : undefined,
    notes: all.length > MAX_METRICS ? [`Only the first ${MAX_METRICS} metrics of a run were read.`] : [],
  };
}

/** A metric that is given several times counts by its median, which leaves out a warm-up. */
function medians(figures: Figure[]): Figure[] {
  const finite = figures.filter(({ value }) => Number.isFinite(value));
  return groups(finite, ({ name }) => name).flatMap(
    ([, own]) => sort(own, ({ value }) => value)[(own.length - 1) >> 1] ?? [],
  );
}

/** Each JSON document that starts at a line's start. A script may run several programs, which each print one. */
function jsonIn(stdout: string): string[] {
  return stdout
    .split(/^(?=\[?\{)/m)
    .filter((part) => /^\[?\{/.test(part))
    .map((part) => part.slice(0, part.lastIndexOf(part.startsWith("[") ? "]" : "}") + 1));
}

function readJson(text: string): Figure[] {
  let json: unknown;
  try {
    // Google Benchmark writes these for what it could not measure, though JSON has no such words.
    json = JSON.parse(text.replace(/(?<=": )-?(NaN|Infinity)\b/g, "null"));
  } catch {
    return [];
  }
  return TOOLS.flatMap((tool) => tool.fromJson?.(json) ?? []);
}
