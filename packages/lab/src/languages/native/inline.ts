import diffSequences from "@jest/diff-sequences";
import type { Executor, Recipe } from "../../steps/step.ts";
import type { Build } from "../language.ts";

/** Describes the build with more flags: the compiler's own, and those for the host's compiler. */
type BuildWith = (own: string[], forHost: string[]) => Promise<Recipe<Build>>;

/** Makes the preprocessor's output show each `#include` that it followed. */
const SHOW_INCLUDES = "-dI";

/** The build that gives `inlined`. CUDA is preprocessed once for the device and once for the host, and both are kept. */
export async function inliningBuild(
  compiler: string,
  buildWith: BuildWith,
  executor: Executor,
): Promise<Recipe<Build>> {
  if (compiler === "g++") return buildWith(["-E"], [SHOW_INCLUDES]);
  const isClang = compiler === "clang++";
  const forHost = await buildWith(["-E"], [SHOW_INCLUDES, isClang ? "--cuda-host-only" : "-U__CUDA_ARCH__"]);
  const { inlined: host } = (await executor.make(forHost)).value;
  const forDevice = await buildWith(["-E"], [SHOW_INCLUDES, ...(isClang ? ["--cuda-device-only"] : [])]);
  return {
    ...forDevice,
    async read(executed, output) {
      const { inlined: device, ...built } = await forDevice.read(executed, output);
      if (!device || !host) return built;
      const merged = Object.entries(device).map(([name, text]) => [
        name,
        bothPasses(text, host[name] ?? text),
      ]);
      return { ...built, inlined: Object.fromEntries(merged) };
    },
  };
}

/** One text that is the first for the device and the second for the host. */
export function bothPasses(deviceText: string, hostText: string): string {
  const [device, host] = [deviceText.split("\n"), hostText.split("\n")];
  const parts: string[][] = [];
  let [atDevice, atHost] = [0, 0];
  const keepCommon = (count: number, inDevice: number, inHost: number) => {
    const [own, other] = [device.slice(atDevice, inDevice), host.slice(atHost, inHost)];
    if (own.length > 0)
      parts.push(["#ifdef __CUDA_ARCH__"], own, other.length > 0 ? ["#else"] : [], other, ["#endif"]);
    else if (other.length > 0) parts.push(["#ifndef __CUDA_ARCH__"], other, ["#endif"]);
    parts.push(device.slice(inDevice, inDevice + count));
    [atDevice, atHost] = [inDevice + count, inHost + count];
  };
  diffSequences(device.length, host.length, (a, b) => device[a] === host[b], keepCommon);
  keepCommon(0, device.length, host.length);
  return parts.flat().join("\n");
}
