import { expect, it } from "vitest";
import { packageAt, parsePackage } from "./range.ts";

it.each([
  ["pypi:jax[cuda12, k8s]@1..2", { id: "pypi:jax", extras: ["cuda12", "k8s"] }, "pypi:jax[cuda12,k8s]@3,4"],
  [
    "conda:jaxlib@1..2=cuda*",
    { build: "cuda*", range: { old: "1", new: "2" } },
    "conda:jaxlib@3=cuda*,4=cuda*",
  ],
  ["conda:jaxlib@1=cpu*,1=cuda*", { range: { values: ["1=cpu*", "1=cuda*"] } }, "conda:jaxlib@3,4"],
])("%s is read, and can be given other versions", (text, spec, moved) => {
  expect(parsePackage(text)).toMatchObject(spec);
  expect(packageAt(parsePackage(text), "3,4")).toBe(moved);
});

it.each([
  ["conda:jax[cuda12]@1", "only pypi packages"],
  ["pypi:jax@1=cuda", "Only a conda version"],
  ["conda:jaxlib@=cuda", "stray"],
  ["pypi:jax[cuda12@1", "is not a package"],
])("%s is refused", (text, reason) => {
  expect(() => parsePackage(text)).toThrow(reason);
});
