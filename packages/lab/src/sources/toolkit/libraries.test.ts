import { expect, it } from "vitest";
import { packagesUsedIn, specsLacking } from "./libraries.ts";

it.each([
  ["#  include <cublas_v2.h>", ["libcublas-dev"]],
  ["target_link_libraries(a CUDA::cudart CUDA::cuFile CUDA::nppig)", ["libcufile-dev", "libnpp-dev"]],
  ["LIBS = -lcufftw -lnvidia-ml $(CUDA_CURAND_LIBRARY)", ["cuda-nvml-dev", "libcufft-dev", "libcurand-dev"]],
  ['#include "cusolverDn.h"', ["libcublas-dev", "libcusolver-dev", "libcusparse-dev"]],
  ["CUDA::cublas_static\nCUDA::cublas", ["libcublas-dev"]],
  ["CUDA::cublas_static", ["libcublas-dev", "libcublas-static"]],
  ["// As fast as cuBLAS: see cublas_v2.h, or set USE_CUDA_CUBLAS", []],
])("a project with %j uses %j", (lines, packages) => {
  expect(packagesUsedIn(lines, false)).toEqual(packages);
});

it("takes what a toolkit lacks from its own release, unless the user names the library", () => {
  const toolkit = { version: "12.4.131", headers: ["curand.h"] };
  const wanted = ["libcurand-dev", "libcublas-dev"];
  expect(specsLacking(toolkit, wanted, {}).own).toEqual(["libcublas-dev", "cuda-version=12.4"]);
  expect(specsLacking(toolkit, wanted, { "conda:libcublas": "12.6" })).toEqual({
    own: [],
    apart: ["libcublas-dev"],
  });
});
