import { languageOfFile } from "@cubisect/model";
import type { Layer } from "../../layer.ts";
import type { TrialSpec } from "../../spec.ts";
import type { Executor, Recipe } from "../../steps/step.ts";
import type { Build, Language } from "../language.ts";
import { auditFlags, readUndefinedBehaviour } from "./audit.ts";
import { cFamilyBuild, type Dialect, sourceLanguages } from "./c-family.ts";
import { clangCudaBuild } from "./clang-cuda.ts";
import { readNativeErrors } from "./errors.ts";
import { inliningBuild } from "./inline.ts";
import { nvccBuild } from "./nvcc.ts";
import { CUDA_RUNTIME, folderFlags, PROGRAM_PATH, runProgram } from "./program.ts";

/** What C++ and CUDA have in common: any of the three compilers builds either. */
export function builtAs(dialect: Dialect): Language & Required<Pick<Language, "build">> {
  return {
    tools: ({ compiler }) => (compiler === "clang++" ? [compiler] : []),
    compilers: ["g++"],
    usesHeaders: true,

    build(given, layer, executor) {
      const { compiler = dialect === "cuda" ? "nvcc" : "g++" } = given;
      const buildWith = async (own: string[], forHost: string[]) => {
        const passed = forHost.map((flag) => (compiler === "nvcc" ? `-Xcompiler=${flag}` : flag));
        const spec = { ...given, flags: [...given.flags, ...passed, ...own] };
        if (compiler === "nvcc") return nvccBuild(dialect, spec, layer, executor);
        if (compiler === "clang++" && dialect === "cuda") return clangCudaBuild(spec, layer, executor);
        return hostBuild(compiler, dialect, spec, layer, executor);
      };
      if (!given.inlineHeaders) return buildWith([], auditFlags(given));
      return inliningBuild(dialect === "cuda" ? compiler : "g++", buildWith, executor);
    },

    run: runProgram,
    readErrors: readNativeErrors,
    readUndefinedBehaviour,
  };
}

/** Every source is built as host code. With a toolkit it can use that toolkit's headers and runtime. */
function hostBuild(
  host: string,
  dialect: Dialect,
  spec: TrialSpec,
  layer: Layer,
  executor: Executor,
): Recipe<Build> {
  const { CUDA_INC_PATH: toolkitHeaders } = layer.env;
  const isKnown = (name: string) => languageOfFile(name) === "cpp";
  const command = (sources: string[], ending: string[]) => [
    host,
    ...folderFlags(layer),
    ...(toolkitHeaders ? ["-isystem", toolkitHeaders, "-isystem", `${toolkitHeaders}/cccl`] : []),
    ...(sources.every(isKnown) ? sources : ["-x", "c++", ...sources, "-x", "none"]),
    // After the sources, since the linker looks in a library only for what it already misses.
    ...spec.flags,
    ...ending,
    ...(toolkitHeaders && ending.includes(PROGRAM_PATH) ? CUDA_RUNTIME : []),
  ];
  return cFamilyBuild({ languages: sourceLanguages(dialect), host, command }, spec, layer, executor);
}
