import { expect, it } from "vitest";
import { sharedAmong } from "./shared.ts";

const installed = Object.entries({
  Flux: ["CUDA", "Zygote"],
  CUDA: ["LLVM", "Printf"],
  LLVM: ["CEnum", "Old_jll"],
  Old_jll: ["Pkg"],
  CEnum: [],
  Zygote: [],
}).map(([name, deps]) => ({ name, deps, kind: "registered", source: name }));

it("shares what neither is a candidate nor depends on one", () => {
  const { packages, names } = sharedAmong(installed, ["CUDA"], ["Flux", "Test"]);
  expect(packages.map(({ name }) => name)).toEqual(["CEnum", "LLVM", "Old_jll", "Zygote"]);
  expect(names).toEqual(["LLVM", "Printf", "Test", "Zygote"]);
});

it("does not precompile Pkg for a JLL that only lists it", () => {
  expect(sharedAmong(installed, ["Old_jll"], []).names).not.toContain("Pkg");
});
