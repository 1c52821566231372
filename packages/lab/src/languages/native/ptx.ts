import { required } from "@cubisect/model";
import { INSIDE, type Layer, toolsOf } from "../../layer.ts";
import { compareVersions } from "../../sources/conda/versions.ts";
import type { TrialSpec } from "../../spec.ts";
import type { Executor, Recipe } from "../../steps/step.ts";
import { type Build, buildOf } from "../language.ts";
import { demangle } from "./demangle.ts";
import { compilerObstacle } from "./errors.ts";
import { readResources, withoutOurAdditions } from "./nvcc-log.ts";
import { compileStep } from "./program.ts";

const VERSION = /(?<=^[ \t]*\.version[ \t]+)\d+\.\d+/m;
const TARGET = /^[ \t]*\.target[ \t]+(sm_(\d+)([af]?))/m;

/** Assembles the entry with ptxas. An older ptxas refuses newer PTX by its `.version` alone, so that is lowered. */
export async function ptxBuild(spec: TrialSpec, layer: Layer, executor: Executor): Promise<Recipe<Build>> {
  const {
    flags,
    entry: { file },
  } = spec;
  const text = required(spec.files[file], "The PTX file");
  const [given, known] = [VERSION.exec(text)?.[0], await newestVersionKnown(layer, executor)];
  const lowered = given && known && compareVersions(given, known) > 0 ? known : undefined;
  const files = { [file]: lowered ? text.replace(VERSION, lowered) : text };
  const namesArch = flags.some((flag) => /^(-arch|--gpu-name)\b/.test(flag));
  const arch = namesArch ? [] : [`-arch=${archFor(text, spec.arch)}`];
  const command = ["ptxas", ...arch, ...flags, file, "-o", `${INSIDE.build}/program.cubin`];
  return {
    step: compileStep(layer, { files }, { command: [...command, "-v"] }),
    read: async (executed) => ({
      ...buildOf({ ...executed, stderr: withoutOurAdditions(executed.stderr, flags) }),
      command,
      notes: lowered
        ? [`Where ptxas did not know PTX ${given}, the file's .version was lowered to its newest.`]
        : [],
      obstacle: compilerObstacle(executed.stderr),
      kernels: await demangle(readResources(executed.stderr), executor),
      nothingToRun: `${file} is PTX, which is assembled and not run. Pass --build-only.`,
    }),
  };
}

/** PTX cannot be assembled for a GPU that is older than its target, and that for `sm_90a` for no other. */
function archFor(text: string, wanted: string): string {
  const [, target, number, suffix] = TARGET.exec(text) ?? [];
  return target && (suffix || Number(number) > Number.parseInt(wanted.slice(3), 10)) ? target : wanted;
}

async function newestVersionKnown(layer: Layer, executor: Executor): Promise<string | undefined> {
  const files = { "future.ptx": ".version 99.0\n" };
  const step = compileStep(toolsOf(layer), { files }, { command: ["sh", "-c", "ptxas future.ptx; true"] });
  const read = ({ stderr }: { stderr: string }) => /current version is '([\d.]+)'/.exec(stderr)?.[1];
  return (await executor.make({ step, read })).value;
}
