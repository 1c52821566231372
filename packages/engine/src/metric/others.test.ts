import { expect, it } from "vitest";
import { investigate } from "../investigate.ts";
import { observed } from "../testing/observations.ts";
import { requestFor, ScriptedLab } from "../testing/scripted-lab.ts";

/** From the fifth commit on, the program makes a copy of 50 µs. */
async function verdictOn(metric) {
  const observe = ({ selection }, random) => {
    const kernels = [{ name: "gemm", launches: 1, seconds: 1e-3 * (1 + 2e-4 * random()) }];
    const transfers =
      selection.commit >= 4 ? [{ name: "(memcpy on the GPU)", launches: 1, seconds: 5e-5 }] : [];
    const [{ seconds }] = kernels;
    const metrics = { "kernel-time": seconds, "gpu-time": seconds + 5e-5 * transfers.length, launches: 1 };
    return observed({
      kernels,
      transfers,
      metrics: { ...metrics, "gpu-memory": 1000 + Math.round(500 * random()) },
    });
  };
  const lab = new ScriptedLab({ history: "........", parents: {}, observe });
  return (await investigate(requestFor({ metric, drill: false }), lab)).verdict;
}

it("a no-change names the other metric that moved, and not one that is only noisy", async () => {
  const { kind, summary, notes } = await verdictOn("kernel-time");
  expect(kind).toBe("no-change");
  expect(summary).toMatch(/But gpu-time did change\.$/);
  expect(notes[0]).toMatch(/^gpu-time went from 1 ms to 1.05 ms \(\+5.0%\)/);
});

it("gpu-time blames a copy that was added", async () => {
  const { changes } = await verdictOn("gpu-time");
  expect(changes).toMatchObject([{ suspects: ["4"], kernels: [{ name: "(memcpy on the GPU)" }] }]);
});
