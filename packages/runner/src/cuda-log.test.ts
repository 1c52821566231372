import { expect, it } from "vitest";
import { readCudaLog } from "./cuda-log.ts";
import { recorded } from "./testing/recordings.ts";

const read = (name) => readCudaLog(recorded(name));

it.each([
  [
    "no-sync",
    { code: 700, name: "CUDA_ERROR_ILLEGAL_ADDRESS", call: "cuCtxSynchronize", kernel: "store(int*)" },
  ],
  ["misaligned", { code: 716, kernel: "store(int*)" }],
  ["too-wide", { code: 1, call: "cuLaunchKernel", kernel: "store(int*)" }],
  ["no-device", { code: 100, call: "cuInit" }],
  ["foreign", { code: 209, name: "CUDA_ERROR_NO_BINARY_FOR_GPU" }],
])("%s gives its error and no times", (name, cudaError) => {
  expect(read(name)).toMatchObject({ usedCuda: true, cudaError, kernels: [], notes: [] });
});

it.each([
  ["handled", [/^void churn<100000>/]],
  ["torch", [/at::native::reduce_kernel/, /at::native::FillFunctor<float>/]],
  ["cupy", [/^cupy_multiply/, /^cupy_fill$/]],
])("%s gives its kernels, the longest first, and no error", (name, names) => {
  const kernels = names.map((one) =>
    expect.objectContaining({ name: expect.stringMatching(one), launches: 1 }),
  );
  expect(read(name)).toEqual({ usedCuda: true, kernels, notes: [] });
});

it("adds up the launches of several processes", () => {
  expect(read("two-processes").kernels[0]).toEqual({
    name: "void churn<100000>(float*)",
    launches: 40,
    seconds: 0.008180505,
    warmSeconds: 0.008179664,
    medianSeconds: 0.00020448,
    registers: 16,
  });
});

it("leaves a slow first launch out of the warm time", () => {
  const [{ seconds, warmSeconds, medianSeconds }] = read("slow-start").kernels;
  expect(seconds / medianSeconds).toBeCloseTo(24, 1);
  expect(warmSeconds / medianSeconds).toBeCloseTo(5, 2);
});

it.each([
  ["a process ends abruptly", recorded("abrupt"), /not timed/],
  ["records were dropped", recorded("handled").replace('"dropped":0', '"dropped":1'), /not timed/],
  ["CUPTI is missing", recorded("no-cupti"), /CUPTI was not found/],
])("gives a note and no times when %s", (_, log, note) => {
  expect(readCudaLog(log)).toEqual({ usedCuda: true, kernels: [], notes: [expect.stringMatching(note)] });
});

it("forgives code that could not be loaded, once the same process has launched other code", () => {
  const [started, stumbled] = recorded("foreign").split("\n");
  const after = (pid) =>
    readCudaLog(`${started}\n${stumbled}\n{"event":"recovered","pid":${pid}}`).cudaError?.code;
  expect([after(5), after(6)]).toEqual([undefined, 209]);
});

it("passes over what a program scribbles in the log", () => {
  const scribbles = 'hello\n{"event":\n{"event":"kernel","name":"x","launches":-1}\n';
  expect(readCudaLog(scribbles + recorded("cupy"))).toEqual(read("cupy"));
  expect(readCudaLog(scribbles).usedCuda).toBe(false);
});

it("gives copies and memory only once every process has told its totals", () => {
  const copy = { name: "(memset)", launches: 2, nanoseconds: 4000, warm: 3000, median: 1500, registers: 0 };
  const processOf = (pid, peakBytes) => [
    { event: "active", pid },
    { event: "transfer", ...copy },
    { event: "totals", pid, peakBytes, dropped: 0 },
  ];
  const useIn = (events) => readCudaLog(events.map((one) => JSON.stringify(one)).join("\n")).gpuUse;
  const events = [...processOf(5, 100), ...processOf(6, 300)];
  expect(useIn(events)).toMatchObject({ peakBytes: 300, transfers: [{ launches: 4, seconds: 8e-6 }] });
  expect(useIn(events.slice(0, -1))).toBeUndefined();
});
