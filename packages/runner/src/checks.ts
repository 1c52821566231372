import { findCupti, NO_CUPTI } from "./cupti.ts";
import { listGpus } from "./gpus.ts";
import { buildNative } from "./native.ts";
import { findBubblewrap } from "./sandbox.ts";

export interface Check {
  name: string;
  ok: boolean;
  /** What was found, or how to get what is lacking. */
  detail: string;
}

const NO_GPU =
  "No NVIDIA GPU was found, so only builds and programs that make no CUDA call can be judged. " +
  "If the machine has one, install its driver; in Docker, pass --gpus all.";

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
  return [
    checkOf("bubblewrap", sandbox, ([program]) => program),
    checkOf("C++ compiler", native, (folder) => `The runner is built, in ${folder}`),
    { name: "GPU", ok: gpus.length > 0, detail: gpus.join(", ") || lack },
    { name: "CUPTI", ok: cupti !== undefined, detail: cupti ?? NO_CUPTI },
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
