import { languageOfFile, required } from "@cubisect/model";
import { type Layer, stack, stepIn, toolsOf } from "../../layer.ts";
import type { TrialSpec } from "../../spec.ts";
import type { Executor, Recipe } from "../../steps/step.ts";
import type { Build } from "../language.ts";
import { cFamilyBuild, sourceLanguages } from "./c-family.ts";
import { demangle } from "./demangle.ts";
import { readResources, withoutOurAdditions } from "./nvcc-log.ts";
import { CUDA_RUNTIME, folderFlags, PROGRAM_PATH } from "./program.ts";

/** clang's own header includes this one of cuRAND. It is searched last, and spares a program that needs none the download. */
const PLACEHOLDERS = "/cubisect/placeholders";
const CURAND_PLACEHOLDER = { "curand_mtgp32_kernel.h": "" };

export async function clangCudaBuild(
  spec: TrialSpec,
  layer: Layer,
  executor: Executor,
): Promise<Recipe<Build>> {
  const { flags, arch, lineInfo } = spec;
  const root = required(layer.env.CUDA_HOME, "The toolkit");
  const namesArch = flags.some((flag) => /^--(cuda-gpu-arch|offload-arch)\b/.test(flag));
  const driver = await ownLinking(layer, executor);
  const command = (sources: string[], ending: string[]) => [
    "clang++",
    `--cuda-path=${root}`,
    ...driver,
    // Otherwise a toolkit that is newer than clang gets a warning, which -Werror would blame on it.
    "-Wno-unknown-cuda-version",
    ...(namesArch ? [] : [`--cuda-gpu-arch=${arch}`]),
    ...(lineInfo ? ["-gline-tables-only"] : []),
    ...folderFlags(layer),
    ...["-isystem", `${root}/include/cccl`, "-idirafter", PLACEHOLDERS],
    ...(sources.some((name) => languageOfFile(name) === "cuda")
      ? sources
      : ["-x", "cuda", ...sources, "-x", "none"]),
    ...flags.map((flag) => flag.replace(/^(--(?:cuda-gpu|offload)-arch=)native$/, `$1${arch}`)),
    ...ending,
    ...(ending.includes(PROGRAM_PATH) ? CUDA_RUNTIME : []),
  ];
  const plain = cFamilyBuild(
    { languages: sourceLanguages("cuda"), host: "clang++", command },
    spec,
    stack(layer, { inputs: { [PLACEHOLDERS]: { kind: "files", files: CURAND_PLACEHOLDER } } }),
    executor,
  );
  return {
    ...plain,
    step: { ...plain.step, command: [...plain.step.command, "-Xcuda-ptxas", "-v"] },
    read: async (executed, output) => ({
      ...(await plain.read({ ...executed, stderr: withoutOurAdditions(executed.stderr, flags) }, output)),
      kernels: await demangle(readResources(executed.stderr), executor),
    }),
  };
}

/** A newer clang links CUDA through clang-linker-wrapper, which is packaged apart, unless it is given this flag. */
async function ownLinking(layer: Layer, executor: Executor): Promise<string[]> {
  const flag = "--no-offload-new-driver";
  const command = ["sh", "-c", `clang++ ${flag} -### -x c++ /dev/null 2>&1 | grep -c error:; true`];
  const step = stepIn(toolsOf(layer), { kind: "build", command, host: { tools: "compiler", words: [] } });
  return (await executor.make({ step, read: ({ stdout }) => (stdout.trim() === "0" ? [flag] : []) })).value;
}
