import { expect, it } from "vitest";
import { withoutFollowed } from "./watch.ts";

const OPTIONS = { toolkit: "12.4", commits: "main", package: ["conda:cccl@2.7", "pypi:jax[cuda12]@0.4"] };

it.each([
  ["toolkit", { toolkit: undefined }],
  ["branch:main", { commits: undefined }],
  ["conda:cccl", { package: ["pypi:jax[cuda12]@0.4"] }],
  ["pypi:jax", { package: ["conda:cccl@2.7", "pypi:jax[cuda12]"] }],
])("a watch of %s keeps no version of it", (follow, changed) => {
  expect(withoutFollowed(OPTIONS, follow)).toEqual({ ...OPTIONS, ...changed });
});
