import { join } from "node:path";
import { type Kernel, languageOfFile, succeeded } from "@cubisect/model";
import { INSIDE, type Layer, stack, stepIn } from "../layer.ts";
import type { TrialSpec } from "../spec.ts";
import type { Executor, Step } from "../steps/step.ts";
import type { Language } from "./language.ts";
import { cFamilyBuild } from "./native/c-family.ts";
import { readNativeErrors } from "./native/errors.ts";
import { lastStep, readResources, scriptUpTo, withoutOurAdditions } from "./native/nvcc-log.ts";
import { folderFlags, runProgram } from "./native/program.ts";

export const cuda: Language = {
  toolkit: () => "required",
  compilers: ["g++"],
  usesHeaders: true,

  async build(spec, layer, executor) {
    const { flags, arch, sanitize, stopAfter } = spec;
    const namesArch = flags.some((flag) =>
      /^(-arch|--gpu-architecture|-gencode|--generate-code)\b/.test(flag),
    );
    const command = (sources: string[], ending: string[]) => [
      "nvcc",
      ...(namesArch ? [] : [`-arch=${arch}`]),
      ...(layer.env.CXX ? [`-ccbin=${layer.env.CXX}`] : []),
      ...(sanitize && !flags.includes("-G") ? ["-lineinfo"] : []),
      ...(sources.some((name) => languageOfFile(name) === "cuda") ? [] : ["-x", "cu"]),
      ...folderFlags(layer),
      ...withoutNativeArch(flags, arch),
      ...sources,
      ...ending,
    ];
    const plain = cFamilyBuild(
      { languages: ["cuda", "cpp"], host: hostCompilerIn(flags), command },
      spec,
      layer,
      executor,
    );
    const nvcc = [...plain.step.command, ...shortcuts(plain.step.command, spec, layer)];
    const script =
      stopAfter && scriptUpTo(stopAfter, await dryRun({ ...plain.step, command: nvcc }, executor));

    return {
      ...plain,
      step: {
        ...plain.step,
        command: script ? ["bash", "-c", script] : [...nvcc, "--verbose", "-Xptxas=-v"],
      },
      async read(executed, output) {
        const { ending, stderr: log } = executed;
        const passed = succeeded(ending);
        return {
          ...(await plain.read({ ...executed, stderr: withoutOurAdditions(log, flags) }, output)),
          step: passed ? undefined : lastStep(log),
          stoppedEarly: script && passed ? true : undefined,
          // nvcc reports a tool's crash in words of its own, which our script does not have.
          needsWholeBuild: Boolean(script) && ending.kind === "exited" && ending.code > 128,
          kernels: await demangle(readResources(log), executor),
        };
      },
    };
  },

  run: runProgram,
  readErrors: readNativeErrors,
};

/** Relocatable device code, or anything that may bring some. */
const MAY_LINK_DEVICE_CODE =
  /rdc|relocatable|lto|dlink|device-link|nvlink|optf|options-file|^-l(?!ineinfo)|^--library|\.(a|o|cubin|ptx|fatbin)$/;

/**
 * nvcc spends a fifth of a small build on linking device code, even where there is none to link. Between commits
 * that step cannot differ. Between toolkits it can, and then it is left in.
 */
function shortcuts(command: string[], { selection, timed }: TrialSpec, { versions }: Layer): string[] {
  const isNeedless = command.includes("-o") && !command.some((word) => MAY_LINK_DEVICE_CODE.test(word));
  const isKnownToWork = Number(versions.toolkit?.split(".")[0]) >= 12;
  return selection.commit && timed !== "build" && isNeedless && isKnownToWork ? ["--no-device-link"] : [];
}

/** nvcc takes the compiler itself, or its folder. */
function hostCompilerIn(flags: string[]): string | undefined {
  const named = /(?:^|\n)(?:-ccbin|--compiler-bindir)[=\n](.+)/.exec(flags.join("\n"))?.[1];
  return named && /\/(bin\/?)?$/.test(named) ? join(named, "g++") : named;
}

/** A build holds no GPU that nvcc could ask. */
function withoutNativeArch(flags: string[], arch: string): string[] {
  return flags.map((flag, index) => {
    const option = flag === "native" ? `${flags[index - 1]}=native` : flag;
    return /^(-arch|--gpu-architecture)=native$/.test(option) ? flag.replace("native", arch) : flag;
  });
}

/** The commands that nvcc would run. Their temporary files go where a later step can write them too. */
async function dryRun(build: Step, executor: Executor): Promise<string> {
  const step = {
    ...build,
    command: [...build.command, "--dryrun"],
    env: { ...build.env, TMPDIR: INSIDE.work },
  };
  return (await executor.make({ step, read: ({ stderr }) => stderr })).value;
}

async function demangle(kernels: Kernel[], executor: Executor): Promise<Kernel[]> {
  if (!kernels.some(({ name }) => name.startsWith("_Z"))) return kernels;
  const command = ["c++filt", "--no-verbose", ...kernels.map(({ name }) => name)];
  const step = stepIn(stack(), { kind: "build", command });
  const { value: names } = await executor.make({ step, read: ({ stdout }) => stdout.split("\n") });
  return kernels.map((kernel, index) => ({ ...kernel, name: names[index] || kernel.name }));
}
