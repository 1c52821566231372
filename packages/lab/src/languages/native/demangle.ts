import type { Kernel } from "@cubisect/model";
import { stack, stepIn } from "../../layer.ts";
import type { Executor } from "../../steps/step.ts";

export async function demangle<Named extends Kernel>(kernels: Named[], executor: Executor): Promise<Named[]> {
  if (!kernels.some(({ name }) => name.startsWith("_Z"))) return kernels;
  const command = ["c++filt", "--no-verbose", ...kernels.map(({ name }) => name)];
  const step = stepIn(stack(), { kind: "build", command });
  const { value: names } = await executor.make({ step, read: ({ stdout }) => stdout.split("\n") });
  return kernels.map((kernel, index) => ({ ...kernel, name: names[index] || kernel.name }));
}
