import type { Language } from "./language.ts";
import { builtAs } from "./native/compilers.ts";

const CUDA_HEADER =
  /#\s*include\s*[<"](cuda[\w/]*(\.h)?|cu(blas|rand|fft|sparse|solver)\w*\.h|nvrtc\.h|(thrust|cub)\/.*)[>"]/;

/** Host code, built with g++ unless `--compiler` names another. */
export const cpp: Language = {
  ...builtAs("cpp"),
  toolkit: ({ files, compiler }) =>
    compiler === "nvcc" || Object.values(files).some((text) => CUDA_HEADER.test(text))
      ? "required"
      : undefined,
};
