import { join } from "node:path";
import { languageOfFile, succeeded } from "@cubisect/model";
import { INSIDE, type Layer } from "../../layer.ts";
import type { TrialSpec } from "../../spec.ts";
import type { Executor, Recipe, Step } from "../../steps/step.ts";
import type { Build } from "../language.ts";
import { cFamilyBuild, type Dialect, sourceLanguages } from "./c-family.ts";
import { demangle } from "./demangle.ts";
import { lastStep, readResources, scriptUpTo, withoutOurAdditions } from "./nvcc-log.ts";
import { folderFlags } from "./program.ts";

/** nvcc hands C++ to the host compiler as it is, with the toolkit's headers and some macros of its own. */
export async function nvccBuild(
  dialect: Dialect,
  spec: TrialSpec,
  layer: Layer,
  executor: Executor,
): Promise<Recipe<Build>> {
  const { flags, arch, lineInfo, stopAfter } = spec;
  const namesArch = flags.some((flag) => /^(-arch|--gpu-architecture|-gencode|--generate-code)\b/.test(flag));
  const needsNoHint = (name: string) => languageOfFile(name) === dialect;
  const command = (sources: string[], ending: string[]) => [
    "nvcc",
    ...(namesArch ? [] : [`-arch=${arch}`]),
    ...(layer.env.CXX ? [`-ccbin=${layer.env.CXX}`] : []),
    ...(lineInfo && !flags.includes("-G") ? ["-lineinfo"] : []),
    ...(sources.some(needsNoHint) ? [] : ["-x", dialect === "cuda" ? "cu" : "c++"]),
    ...folderFlags(layer),
    ...withoutNativeArch(flags, arch),
    ...sources,
    ...ending,
  ];
  const plain = cFamilyBuild(
    { languages: sourceLanguages(dialect), host: hostCompilerIn(flags), command },
    spec,
    layer,
    executor,
  );
  const nvcc = [...plain.step.command, ...shortcuts(plain.step.command, spec, layer)];
  const script = stopAfter && scriptUpTo(stopAfter, await dryRun({ ...plain.step, command: nvcc }, executor));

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
}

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
