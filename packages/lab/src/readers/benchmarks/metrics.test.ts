import { expect, it } from "vitest";
import { readMetrics } from "./metrics.ts";

const read = (stdout, files = []) => readMetrics({ stdout, stderr: "" }, files);
const readPrintedMetrics = (stdout, stderr) => readMetrics({ stdout, stderr }, []).metrics;

const amidProse = (benchmarks) => `Running\n${JSON.stringify({ benchmarks }, null, 1)}\nDone\n`;

it("reads a program's own lines from both streams, and takes the median of repeats", () => {
  const stdout = ["900", "11", "10"].map((ms) => `cubisect-metric sort ms=${ms}\r\n`).join("");
  expect(readPrintedMetrics(stdout, "cubisect-metric rate=1.5e3\nno cubisect-metric x=1")).toEqual({
    "sort ms": 11,
    rate: 1500,
  });
});

it.each([
  ["900us", 0.0009],
  ["900 µs", 0.0009],
  ["1.8 ms", 0.0018],
  ["12 GB/s", 12],
  ["12, on average", 12],
  ["1,200", undefined],
])("reads the value %s as %s", (text, value) => {
  expect(readPrintedMetrics(`cubisect-metric m=${text}\n`, "").m).toEqual(value && expect.closeTo(value, 9));
});

it("reads Google Benchmark's runs and counters, and leaves out its spreads and errors", () => {
  const run = { name: "copy/8", real_time: 2, cpu_time: 4, time_unit: "ms", iterations: 100 };
  const json = amidProse([
    { ...run, bytes_per_second: 4000, unmeasured: "NaN" },
    { ...run, name: "copy/8_stddev", run_name: "copy/8", aggregate_name: "stddev", real_time: 0.1 },
    { ...run, name: "broken", error_occurred: true },
  ]);
  expect(readPrintedMetrics(json.replace('"NaN"', "NaN"), "")).toEqual({
    "copy/8": 0.002,
    "copy/8:cpu_time": 0.004,
    "copy/8:bytes_per_second": 4000,
  });
});

it("reads NVBench's states, whose numbers are strings", () => {
  const state = (name, value) => ({
    name,
    summaries: [{ tag: "nv/cold/time/gpu/mean", data: [{ name: "value", type: "float64", value }] }],
  });
  const json = amidProse([
    { name: "scan", states: [state("T=F32", "0.00025"), { name: "T=F64", summaries: null }] },
    { name: "fill", states: [state("Device=0", "0.5")] },
  ]);
  expect(readPrintedMetrics(json, "")).toEqual({
    "scan/T=F32": 0.00025,
    "scan/T=F32:nv/cold/time/gpu/mean": 0.00025,
    fill: 0.5,
    "fill:nv/cold/time/gpu/mean": 0.5,
  });
});

it("takes nothing from other JSON", () => {
  expect(readPrintedMetrics('{"benchmarks": 3}\n{ broken }', "")).toEqual({});
});

it("keeps a unit, unless it is more than a word", () => {
  const lines = ["a=2 ms", "b=3 GB/s", "c=4 (median)", "d=5 <b>", "e=6"].map(
    (one) => `cubisect-metric ${one}`,
  );
  expect(read(lines.join("\n")).units).toEqual({ a: "s", b: "GB/s" });
});

it("reads the JSON of each program that a script starts", () => {
  const run = (name) => amidProse([{ name, real_time: 1, cpu_time: 1, time_unit: "s" }]);
  expect(read(run("sort") + run("scan")).metrics).toMatchObject({ sort: 1, scan: 1 });
});

const GOOGLE_TABLE = `-----------------------------------------------------------------------------
Benchmark                           Time             CPU   Iterations UserCounters...
-----------------------------------------------------------------------------
BM_Fill/64                        167 ns          112 ns       129581 bytes_per_second=2.12643G/s
BM_T<int, float>/repeats:2       3.00 us         2.00 us      6479127
BM_T<int, float>/repeats:2       5.00 us         2.00 us      6479127
BM_T<int, float>/repeats:2_mean   4.00 us        2.00 us            2
BM_T<int, float>/repeats:2_median 4.00 us        2.00 us            2
BM_T<int, float>/repeats:2_stddev 1.41 us       0.000 us            2
BM_T<int, float>/repeats:2_cv    38.13 %          8.55 %             2
BM_Bad                     ERROR OCCURRED: 'no device'
`;

const PYTEST_TABLE = `------------------------------------ benchmark: 2 tests ------------------------------------
Name (time in us)            Min                Median                   IQR            Outliers  Rounds
--------------------------------------------------------------------------------------------
test_sum                  7.3340 (1.0)          7.5000 (1.0)          0.0300 (1.0)        17;206    1961
test_sleep[a b]       2,069.4850 (282.18)   2,090.0000 (275.60)     455.2102 (>1000.0)       1;1       9
--------------------------------------------------------------------------------------------
`;

const near = (metrics) =>
  Object.fromEntries(Object.entries(metrics).map(([name, value]) => [name, expect.closeTo(value, 12)]));

it.each([
  ["Google Benchmark", GOOGLE_TABLE, { "BM_Fill/64": 167e-9, "BM_T<int, float>/repeats:2": 4e-6 }],
  ["pytest-benchmark", PYTEST_TABLE, { test_sum: 7.5e-6, "test_sleep[a b]": 2.09e-3 }],
])("reads the table of %s", (_, table, metrics) => {
  expect(read(table).metrics).toEqual(near(metrics));
  expect(read(table.replaceAll("\n", "\r\n")).metrics).toEqual(near(metrics));
});

it("prefers pytest-benchmark's file to its table, and tells namesakes apart", () => {
  const one = (file, name, median) => ({ name, fullname: `${file}::${name}`, stats: { median } });
  const benchmarks = [one("a.py", "test_sum", 1), one("a.py", "test_io", 2), one("b.py", "test_io", 3)];
  expect(read(PYTEST_TABLE, [JSON.stringify({ benchmarks })]).metrics).toMatchObject({
    test_sum: 1,
    "a.py::test_io": 2,
    "b.py::test_io": 3,
  });
});

it("reads the groups, trials and estimates that BenchmarkTools saves", () => {
  const group = (data) => ["BenchmarkGroup", { data, tags: [] }];
  const suite = group({
    array: group({ sum: ["Trial", { times: [1000, 3000, 90_000] }] }),
    launch: ["TrialEstimate", { time: 5000 }],
    untuned: ["Parameters", { evals: 1 }],
  });
  const saved = JSON.stringify([{ Julia: "1.10.4", BenchmarkTools: "1.5.0" }, [suite]]);
  expect(read("", [saved]).metrics).toEqual(near({ "array/sum": 3e-6, launch: 5e-6 }));
});
