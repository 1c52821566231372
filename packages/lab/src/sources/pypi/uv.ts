import { realpath } from "node:fs/promises";
import which from "which";
import type { Lookups } from "../../cache/lookups.ts";
import { type Layer, searchPaths, stack } from "../../layer.ts";
import { type Executor, partOf, type Step } from "../../steps/step.ts";
import { installPrefix } from "../conda/prefix.ts";
import { stampOfIndex } from "../manifest.ts";
import { accessTo, indexOf, PYPI } from "./index-page.ts";

export const UV = "/cubisect/uv";
const UV_CACHE = "/cubisect/uv-cache";

export interface Uv {
  /** What a step needs on top of `below` to run uv. */
  over(below: Layer): Layer;
  /** The options of `uv pip install` that name the job's index. */
  index: string[];
}

export async function findUv(
  registry: string | undefined,
  executor: Executor,
  lookups: Lookups,
  variant?: string,
): Promise<Uv> {
  const index = indexOf(registry);
  const { options, folder } = await accessTo(index);
  // PyPI takes no local versions. Told the variant, uv gets PyTorch's packages from PyTorch's own index.
  if (index === PYPI && variant && /^(cpu|cu\d+)$/.test(variant)) options.push(`--torch-backend=${variant}`);
  const onPath = await which("uv", { nothrow: true });
  const locate = async () => {
    if (onPath) return realpath(onPath);
    const wanted = { title: "uv", name: "uv", specs: ["uv"] };
    const { input } = await installPrefix(wanted, () => null, executor, lookups.home);
    return partOf(input, "bin/uv");
  };
  const inputs: Step["inputs"] = {
    [UV]: { kind: "tool", locate },
    // Wheels of several gigabytes would count as memory in /tmp.
    [UV_CACHE]: { kind: "files", files: {}, writable: true },
    ...(folder && { [folder]: { kind: "host", path: folder, stamp: await stampOfIndex(folder, lookups) } }),
  };
  const env = {
    UV_CACHE_DIR: UV_CACHE,
    UV_LINK_MODE: "copy",
    UV_NO_CONFIG: "1",
    UV_PYTHON_DOWNLOADS: "never",
    UV_COMPILE_BYTECODE: "1",
  };
  return {
    index: options,
    over: (below) => stack({ inputs, env: { ...env, ...searchPaths(below) } }, below),
  };
}
