import { InputError, type SassLine, succeeded } from "@cubisect/model";
import { INSIDE, type Layer, stack, stepIn, toolsOf } from "../layer.ts";
import { installPrefix } from "../sources/conda/prefix.ts";
import { NotHeld, StepFailed } from "../steps/failure.ts";
import type { Executor } from "../steps/step.ts";
import type { CubinKernel } from "./cubin.ts";
import { readListing } from "./listing.ts";

/** CUDA 13 dropped the architectures before this one. */
const OLDEST_IN_CUDA_13 = 75;
const MAX_LINES = 20_000;
const NOT_HELD = "The toolkit has no nvdisasm, and --offline forbids getting one.";

/**
 * A kernel's SASS. Releases of nvdisasm print some instructions differently, so both sides of a change get
 * conda-forge's newest. Only where that cannot be had does each use its own toolkit's. Throws a `StepFailed`.
 */
export async function sassOf(
  kernel: CubinKernel,
  environment: Layer,
  executor: Executor,
  home: string,
): Promise<SassLine[]> {
  try {
    return await disassemble(kernel, await installNvdisasm(kernel.sm, executor, home), executor);
  } catch (error) {
    const isMissing =
      error instanceof InputError || (error instanceof StepFailed && error.stage === "install");
    if (!isMissing) throw error;
    return disassemble(kernel, toolsOf(environment), executor).catch((second) => {
      const why = error instanceof NotHeld ? NOT_HELD : error.message;
      throw second instanceof StepFailed ? new StepFailed("install", why) : second;
    });
  }
}

async function installNvdisasm(sm: number, executor: Executor, home: string): Promise<Layer> {
  const specs = [sm < OLDEST_IN_CUDA_13 ? "cuda-nvdisasm<13" : "cuda-nvdisasm"];
  const wanted = { title: "nvdisasm", name: "disassembler", specs };
  const { path, input } = await installPrefix(wanted, () => null, executor, home);
  return stack({ inputs: { [path]: input }, programs: [`${path}/bin`] });
}

async function disassemble({ cubin, index, symbol }: CubinKernel, tools: Layer, executor: Executor) {
  const binaryFiles = { "kernel.cubin": cubin.toString("base64") };
  const step = stepIn(tools, {
    kind: "build",
    command: ["nvdisasm", "--print-code", "--print-line-info-inline", "-fun", String(index), "kernel.cubin"],
    cwd: INSIDE.work,
    inputs: { [INSIDE.work]: { kind: "files", files: {}, binaryFiles } },
  });
  const { ending, stdout, stderr } = await executor.execute(step);
  const lines = readListing(stdout, symbol);
  if (ending.kind === "over-limit" || lines.length > MAX_LINES)
    throw new StepFailed("build", "A kernel is too long.");
  if (succeeded(ending) && lines.length > 0) return lines;
  throw new StepFailed("build", `nvdisasm failed: ${stderr.trim().split("\n").at(-1)?.slice(0, 200)}`);
}
