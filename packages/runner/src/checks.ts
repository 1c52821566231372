import { existsSync } from "node:fs";
import { findBubblewrap } from "./bubblewrap.ts";
import { findCupti, NO_CUPTI } from "./cupti.ts";
import { isMig, listGpus, WSL_DEVICE } from "./gpus.ts";
import { buildNative } from "./native.ts";

export interface Check {
  name: string;
  ok: boolean;
  /** What was found, or how to get what is lacking. */
  detail: string;
}

const NO_GPU =
  "No NVIDIA GPU was found, so only builds and programs that make no CUDA call can be judged. " +
  "If the machine has one, install its driver; in Docker, pass --gpus all.";
const WSL_LIMITS =
  "Runs get /dev/dxg and the driver in /usr/lib/wsl, which has never been tried under a real WSL. That device " +
  "reaches every GPU, so only CUDA_VISIBLE_DEVICES keeps a run to its own. Windows programs that share the GPU " +
  "go unnoticed, and so does a use of CUDA in a run without the probe.";
const MIG_LIMITS =
  "Runs get the GPU's instances in /dev/nvidia-caps, which has never been tried on a real MIG device. A worker " +
  "uses one instance: the first, or the one that CUDA_VISIBLE_DEVICES=MIG-… names (see nvidia-smi -L). Only that " +
  "variable keeps a run to it. Throttling and other users are watched for the whole GPU, or not at all.";

/** Checks each thing that the runner needs of this machine. Never throws. */
export async function checkRunner(home: string): Promise<Check[]> {
  const [sandbox, native] = await Promise.allSettled([findBubblewrap(), buildNative(home)]);
  const { cards, problem } =
    native.status === "fulfilled"
      ? await listGpus(native.value)
      : { cards: [], problem: "the runner is not built" };
  const gpus = cards.map(({ gpu }) => `${gpu.model} (${gpu.arch}, driver ${gpu.driver}, CUDA ${gpu.cuda})`);
  const lack = problem
    ? `No GPU can be used: ${problem}. Check nvidia-smi and CUDA_VISIBLE_DEVICES.`
    : NO_GPU;
  const cupti = findCupti(cards[0]?.gpu.cuda);
  const limits = {
    isolation: sandbox.status === "fulfilled" && sandbox.value.caveat,
    WSL: existsSync(WSL_DEVICE) && WSL_LIMITS,
    MIG: cards.some(({ gpu }) => isMig(gpu)) && MIG_LIMITS,
  };
  return [
    checkOf("bubblewrap", sandbox, ({ program }) => program),
    checkOf("C++ compiler", native, (folder) => `The runner is built, in ${folder}`),
    { name: "GPU", ok: gpus.length > 0, detail: gpus.join(", ") || lack },
    { name: "CUPTI", ok: cupti !== undefined, detail: cupti ?? NO_CUPTI },
    ...Object.entries(limits).flatMap(([name, detail]) => (detail ? [{ name, ok: false, detail }] : [])),
  ];
}

function checkOf<Found>(
  name: string,
  result: PromiseSettledResult<Found>,
  word: (found: Found) => string,
): Check {
  const ok = result.status === "fulfilled";
  return { name, ok, detail: ok ? word(result.value) : result.reason.message };
}
