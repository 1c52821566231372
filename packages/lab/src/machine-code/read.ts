import { isDeepStrictEqual } from "node:util";
import type { Disassembly, Kernel, KernelCode } from "@cubisect/model";
import type { Build, Language } from "../languages/language.ts";
import { demangle } from "../languages/native/demangle.ts";
import { INSIDE, type Layer } from "../layer.ts";
import type { TrialSpec } from "../spec.ts";
import type { TrialExecutor } from "../steps/executor.ts";
import { NotHeld } from "../steps/failure.ts";
import type { Output } from "../steps/step.ts";
import { build } from "../trial/build.ts";
import { type BuiltKernel, findKernels } from "./built-kernels.ts";
import { sassOf } from "./nvdisasm.ts";

/** A candidate as a trial has built it. */
export interface BuiltCandidate {
  spec: TrialSpec;
  language: Language;
  layer: Layer;
  /** The reproducer's build, if it has one. */
  output: Output<Build> | undefined;
  /** Whether the job runs what it builds. */
  runs: boolean;
}

type NamedKernel = BuiltKernel & Kernel;

/** A build that links nothing leaves its objects where it started, and that folder is thrown away. */
const KEEP_OBJECTS = `"$@" && { cp ./*.o ./*.cubin ./*.fatbin ${INSIDE.build} 2> /dev/null; true; }`;

/** What was asked about the kernels of a candidate's build. Throws a `StepFailed`. */
export async function readMachineCode(
  candidate: BuiltCandidate,
  { kernels: names, detail }: Disassembly,
  executor: TrialExecutor,
  home: string,
): Promise<KernelCode[]> {
  const { spec, layer, output, runs } = candidate;
  const checkout = layer.inputs[INSIDE.checkout];
  const tree = checkout?.kind === "commit" && checkout.built ? [checkout.built.tree.files] : [];
  const kernelsOf = async (built: Output<Build> | undefined): Promise<NamedKernel[]> => {
    const folders = [...(built ? [await executor.folderOf(built.input)] : []), ...tree];
    const sm = runs ? Number.parseInt(spec.arch.slice("sm_".length), 10) : undefined;
    const found = await findKernels(folders, { names, sm });
    const named = await demangle(
      found.map((one) => ({ ...one, name: one.symbol })),
      executor,
    );
    return detail === "digests" ? named : named.filter(({ name }) => names.includes(name));
  };

  let kernels = await kernelsOf(output);
  if (detail === "lines" && output) {
    const rebuilt = await rebuild(candidate, true, executor).catch((error) => {
      if (!(error instanceof NotHeld)) throw error;
      return undefined;
    });
    const withLines = await kernelsOf(rebuilt);
    // Line information can change the code, and what is shown must be what was tested.
    const isSame =
      isDeepStrictEqual(rebuilt?.value.kernels, output.value.kernels) &&
      kernels.every(({ name, digest }) =>
        withLines.some((one) => one.name === name && one.digest === digest),
      );
    if (isSame) kernels = withLines;
  }
  if (detail !== "digests" && kernels.length === 0 && output?.value.nothingToRun)
    kernels = await kernelsOf(await rebuild(candidate, false, executor));

  const found = new Map<string, KernelCode>(output?.value.kernels?.map((kernel) => [kernel.name, kernel]));
  for (const kernel of kernels) {
    const { name, digest, sm } = kernel;
    const sass = detail === "digests" ? undefined : await sassOf(kernel, layer, executor, home);
    found.set(name, { ...found.get(name), name, digest, arch: `sm_${sm}`, sass });
  }
  return [...found.values()];
}

function rebuild(
  { spec, language, layer, output }: BuiltCandidate,
  lineInfo: boolean,
  executor: TrialExecutor,
) {
  const { build: describe } = language;
  const keepingObjects: Language["build"] =
    describe && output?.value.nothingToRun
      ? async (...given) => {
          const { step, ...recipe } = await describe(...given);
          return { ...recipe, step: { ...step, command: ["sh", "-c", KEEP_OBJECTS, "sh", ...step.command] } };
        }
      : describe;
  return build({ ...language, build: keepingObjects }, { ...spec, lineInfo }, layer, executor);
}
