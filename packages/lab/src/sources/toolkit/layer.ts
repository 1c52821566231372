import { required } from "@cubisect/model";
import type { Lookups } from "../../cache/lookups.ts";
import { type Layer, stack } from "../../layer.ts";
import type { TrialSpec } from "../../spec.ts";
import type { Host } from "../../steps/host.ts";
import type { Executor } from "../../steps/step.ts";
import { DRIVER_STUB, driverStubLayer } from "./driver-stub.ts";
import { includesDriver, packagesIncludedBy, specsLacking } from "./libraries.ts";
import { mixedLayer } from "./mix.ts";
import { coversOf, machineToolkits } from "./others.ts";
import { installToolkit, toolkitLayer } from "./toolkit.ts";
import { canBeMadeWhole, WHOLE_TOOLKIT, wholeLayer } from "./whole.ts";

/** A toolkit with all that this trial uses of it: another's components, libraries, and the driver's stub. */
export async function completeToolkit(
  toolkit: string,
  spec: TrialSpec,
  executor: Executor,
  { lookups, host }: { lookups: Lookups; host: Pick<Host, "which"> },
): Promise<Layer> {
  const { mix, libraries: ofProject, packages = {} } = spec.selection;
  const own = await installToolkit(toolkit, executor, lookups);
  const other = mix && (await installToolkit(mix.toolkit, executor, lookups));
  const base = other && mix.components.includes("cicc") ? other : own;
  const isWhole = (ofProject !== undefined || spec.compiler === "clang++") && canBeMadeWhole(base);
  const hasStub = (isWhole && ofProject !== undefined) || (linksDriver(spec) && canBeMadeWhole(own));
  const layer = stack(
    other ? mixedLayer(own, other, mix.components) : toolkitLayer(own),
    hasStub ? await driverStubLayer(own, executor, lookups.home) : undefined,
  );
  const lacking = specsLacking(
    own,
    [...packagesIncludedBy(spec.files), ...(isWhole && ofProject ? ofProject : [])],
    packages,
  );
  if (!isWhole) return stack(layer, { needs: [...lacking.own, ...lacking.apart] });

  const parts = { base, layer, libraries: lacking.own, stub: DRIVER_STUB, arch: spec.arch };
  const whole = stack(await wholeLayer(parts, executor, lookups.home), { needs: lacking.apart });
  if (!spec.namesToolkit || spec.image) return whole;
  const installed = await lookups.once("the machine's toolkits", () => machineToolkits(host.which("nvcc")));
  const input = required(whole.inputs[WHOLE_TOOLKIT], "The whole toolkit");
  const others = installed.filter(({ root }) => root !== own.path && root !== other?.path);
  return stack(whole, ...others.map((one) => ({ inputs: coversOf(one, input) })));
}

/** Many programs include cuda.h and call nothing of it. They are spared the stub's download. */
function linksDriver({ files, flags, selection }: TrialSpec): boolean {
  const mayCall =
    selection.commit || selection.packages || Object.values(files).some((text) => /\bcu[A-Z]/.test(text));
  return /(^| )-l ?cuda( |$)/.test(flags.join(" ")) || (includesDriver(files) && Boolean(mayCall));
}
