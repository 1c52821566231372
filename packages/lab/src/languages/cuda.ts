import { isPtx } from "@cubisect/model";
import type { Language } from "./language.ts";
import { builtAs } from "./native/compilers.ts";
import { ptxBuild } from "./native/ptx.ts";

const compiled = builtAs("cuda");

/** CUDA C++, built with nvcc unless `--compiler` names another, and PTX. */
export const cuda: Language = {
  ...compiled,
  toolkit: () => "required",
  build: (spec, layer, executor) =>
    (isPtx(spec.entry.file) ? ptxBuild : compiled.build)(spec, layer, executor),
};
