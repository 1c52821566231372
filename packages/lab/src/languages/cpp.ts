import { languageOfFile } from "@cubisect/model";
import type { Language } from "./language.ts";
import { cFamilyBuild } from "./native/c-family.ts";
import { readNativeErrors } from "./native/errors.ts";
import { folderFlags, PROGRAM_PATH, runProgram } from "./native/program.ts";

const CUDA_HEADER =
  /#\s*include\s*[<"](cuda[\w/]*(\.h)?|cu(blas|rand|fft|sparse|solver)\w*\.h|nvrtc\.h|(thrust|cub)\/.*)[>"]/;
const CUDA_RUNTIME = ["-lcudart_static", "-ldl", "-lrt", "-lpthread"];

/** Host code, built with g++. With a toolkit it can use that toolkit's headers and runtime. */
export const cpp: Language = {
  toolkit: ({ files }) =>
    Object.values(files).some((text) => CUDA_HEADER.test(text)) ? "required" : undefined,
  compilers: ["g++"],
  usesHeaders: true,

  build(spec, layer, executor) {
    const { CUDA_INC_PATH: toolkitHeaders } = layer.env;
    const command = (sources: string[], ending: string[]) => [
      "g++",
      ...folderFlags(layer),
      ...(toolkitHeaders ? ["-isystem", toolkitHeaders, "-isystem", `${toolkitHeaders}/cccl`] : []),
      ...(sources.every((name) => languageOfFile(name)) ? sources : ["-x", "c++", ...sources, "-x", "none"]),
      // After the sources, since the linker looks in a library only for what it already misses.
      ...spec.flags,
      ...ending,
      ...(toolkitHeaders && ending.includes(PROGRAM_PATH) ? CUDA_RUNTIME : []),
    ];
    return cFamilyBuild({ languages: ["cpp"], command }, spec, layer, executor);
  },

  run: runProgram,
  readErrors: readNativeErrors,
};
