import { succeeded } from "@cubisect/model";
import { type Layer, stack, stepIn } from "../../layer.ts";
import { installFailure } from "../../steps/failure.ts";
import type { Executor, Step } from "../../steps/step.ts";
import { installPrefix } from "../conda/prefix.ts";
import { CUDA_TARGET } from "../conda/target.ts";
import type { Toolkit } from "./toolkit.ts";

const FOLDER = "/cubisect/driver-stub";
export const DRIVER_STUB = `${FOLDER}/libcuda.so`;

/** The oldest CUDA of which conda-forge has the stub. Any stub has the functions of the releases before it. */
const OLDEST_MAJOR = 12;

/**
 * The driver's stub, to link against. It is there as `libcuda.so.1` too, which the linker looks for when a program
 * uses a library that is linked with the driver. No run sees the folder, so no run can load it.
 */
export async function driverStubLayer(
  toolkit: Toolkit,
  executor: Executor,
  home: string,
): Promise<Partial<Layer>> {
  const { path, input, stub } = toolkit.stub
    ? { ...toolkit, stub: toolkit.stub }
    : await fetchStub(toolkit, executor, home);
  const command = ["sh", "-c", 'cp "$0" "$1" && ln -s libcuda.so "$1.1"', `${path}/${stub}`, DRIVER_STUB];
  const step = stepIn(stack({ inputs: { [path]: input } }), { kind: "build", command, output: FOLDER });
  const folder = await arrange("The driver's stub", step, executor);
  return { inputs: { [FOLDER]: { ...folder, notInRuns: true } }, libraries: [FOLDER] };
}

export function hasDriverStub({ inputs }: Layer): boolean {
  return FOLDER in inputs;
}

async function fetchStub({ version }: Toolkit, executor: Executor, home: string) {
  const specs = ["cuda-driver-dev", `cuda-version=${Math.max(Number.parseInt(version, 10), OLDEST_MAJOR)}`];
  const wanted = { title: "The driver's stub", name: "driver", specs, exact: true };
  return {
    ...(await installPrefix(wanted, () => null, executor, home)),
    stub: `${CUDA_TARGET}/lib/stubs/libcuda.so`,
  };
}

/** Carries out a step that only lays out installed files. Its failure says nothing about a candidate. */
export async function arrange(title: string, step: Step, executor: Executor) {
  const { input } = await executor.make({
    step,
    read(executed) {
      if (!succeeded(executed.ending)) throw installFailure(title, executed);
      return null;
    },
  });
  return input;
}
