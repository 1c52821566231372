import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";
import type { Gpu } from "@cubisect/model";
import { partPath } from "./native.ts";
import { pathsIn } from "./paths.ts";

/** A GPU, and what a sandbox needs in order to use it. */
export interface GpuDevice {
  gpu: Gpu;
  devices: string[];
  /** The folder of the driver's libraries. */
  libraries: string;
}

const CONTROLS = ["/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia-uvm-tools"];
const LISTING_MS = 60_000;

/** Lists the GPUs that CUDA_VISIBLE_DEVICES allows. `problem` says why an installed driver listed none. */
export async function listGpus(native: string): Promise<{ cards: GpuDevice[]; problem?: string }> {
  // The driver makes its device files on first use, so they may be missing after a boot.
  if (!["/dev/nvidiactl", "/proc/driver/nvidia"].some(existsSync)) return { cards: [] };
  try {
    const options = { timeout: LISTING_MS, killSignal: "SIGKILL" } as const;
    const { stdout } = await promisify(execFile)(partPath(native, "keeper"), options);
    return { cards: stdout.split("\n").filter(Boolean).map(readGpu) };
  } catch (error) {
    return { cards: [], problem: String(error).trim().split("\n").at(-1) };
  }
}

export function readGpu(line: string): GpuDevice {
  const { minor, library, ...gpu }: Gpu & { minor?: number; library: string } = JSON.parse(line);
  // Without NVML the GPU's own file is unknown, and only CUDA_VISIBLE_DEVICES keeps a run to it.
  const own = minor === undefined ? pathsIn("/dev", /^nvidia\d+$/) : [`/dev/nvidia${minor}`];
  return { gpu, devices: [...CONTROLS, ...own], libraries: dirname(library) };
}
