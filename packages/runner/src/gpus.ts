import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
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
  memoryBytes: number;
}

const CONTROLS = ["/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia-uvm-tools"];
/** Under WSL, every GPU is reached through this one device. */
export const WSL_DEVICE = "/dev/dxg";
const MIG_MINORS = "/proc/driver/nvidia-caps/mig-minors";
const LISTING_MS = 60_000;

/** Lists the GPUs that CUDA_VISIBLE_DEVICES allows. `problem` says why an installed driver listed none. */
export async function listGpus(native: string): Promise<{ cards: GpuDevice[]; problem?: string }> {
  // The driver makes its device files on first use, so they may be missing after a boot.
  if (!["/dev/nvidiactl", "/proc/driver/nvidia", WSL_DEVICE].some(existsSync)) return { cards: [] };
  try {
    const options = { timeout: LISTING_MS, killSignal: "SIGKILL" } as const;
    const { stdout } = await promisify(execFile)(partPath(native, "keeper"), options);
    const cards = stdout.split("\n").filter(Boolean).map(readGpu);
    return { cards: withMigNames(cards, process.env.CUDA_VISIBLE_DEVICES) };
  } catch (error) {
    return { cards: [], problem: String(error).trim().split("\n").at(-1) };
  }
}

export function readGpu(line: string): GpuDevice {
  const listed: Gpu & { minor?: number; library: string; memoryBytes: number } = JSON.parse(line);
  const { minor, library, memoryBytes, ...gpu } = listed;
  // Without NVML the GPU's own file is unknown, and only CUDA_VISIBLE_DEVICES keeps a run to it.
  const own = minor === undefined ? pathsIn("/dev", /^nvidia\d+$/) : [`/dev/nvidia${minor}`];
  const mig = isMig(gpu) && existsSync(MIG_MINORS) ? migDevices(readFileSync(MIG_MINORS, "utf8"), minor) : [];
  const devices = [...CONTROLS, ...own, ...[...mig, WSL_DEVICE].filter(existsSync)];
  return { gpu, devices, libraries: dirname(library), memoryBytes };
}

/** The driver calls an instance "NVIDIA A100-SXM4-40GB MIG 1g.5gb". */
export function isMig({ model }: Gpu): boolean {
  return /\bMIG \d/.test(model);
}

/** The devices that give access to a GPU's instances. Those that configure or monitor MIG are left out. */
export function migDevices(minors: string, gpu: number | undefined): string[] {
  const access = new RegExp(`(?<=^gpu${gpu ?? "\\d+"}/\\S+/access )\\d+$`, "gm");
  return (minors.match(access) ?? []).map((minor) => `/dev/nvidia-caps/nvidia-cap${minor}`);
}

/**
 * The keeper lists a MIG instance under its whole GPU's UUID, which selects that GPU's first instance. An instance that
 * CUDA_VISIBLE_DEVICES names therefore keeps that name, or runs would go to another user's.
 */
export function withMigNames(cards: GpuDevice[], visible: string | undefined): GpuDevice[] {
  const names = visible?.match(/\bMIG-[^,\s]+/g) ?? [];
  const instances = cards.filter(({ gpu }) => isMig(gpu));
  const named = cards.map((card) => {
    const uuid = names[instances.indexOf(card)];
    return uuid ? { ...card, gpu: { ...card.gpu, uuid } } : card;
  });
  return named.filter(({ gpu }, index) => named.findIndex((other) => other.gpu.uuid === gpu.uuid) === index);
}
