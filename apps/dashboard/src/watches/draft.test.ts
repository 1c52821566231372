import { expect, it } from "vitest";
import { forWatch } from "./draft.ts";

it("takes from a report only what a watch accepts", () => {
  const report = {
    files: {},
    toolkit: "12.4..12.6",
    package: ["julia:CUDA@5.7,5.8", "conda:cccl@2.1..", "pypi:torch"],
    image: "registry.example:5000/cuda:24.01..24.10",
    outputChanges: true,
    readings: [{}],
  };
  expect(forWatch(report)).toEqual({
    files: {},
    toolkit: "12.6",
    package: ["julia:CUDA@5.8", "conda:cccl", "pypi:torch"],
    image: "registry.example:5000/cuda:24.10",
    outputChanges: false,
  });
});
