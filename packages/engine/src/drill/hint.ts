import type { SanitizerReport } from "@cubisect/model";

const PAGE = 4096;
/** Where Linux puts the heap and the stack of an x86-64 program. CUDA allocates in neither. */
const HOST_HEAP = [0x5500_0000_0000, 0x6600_0000_0000] as const;
const HOST_STACK = [0x7ffc_0000_0000, 0x8000_0000_0000] as const;
/** An address this far from every allocation is no overrun of one. */
const FAR = 2 ** 32;

/** One plain guess at the mistake, where a run's reports at one place support it. */
export function hintFor(reports: SanitizerReport[]): string | undefined {
  const [first] = reports.toSorted((a, b) => Number(a.address) - Number(b.address));
  if (!first?.address) return undefined;
  if (first.kind === "misaligned-address") return strideHint(reports);
  if (first.kind !== "illegal-address") return undefined;
  if (first.message.includes("__shared__")) return "The address lies outside the block's shared memory.";
  if (first.message.includes("__local__")) return "The address lies outside the thread's own arrays.";

  const address = Number(first.address);
  const { allocation, bytes = 1 } = first;
  const isIn = ([low, high]: readonly [number, number]) =>
    address >= low && address < high && Math.abs(allocation?.offset ?? FAR) >= FAR;
  if (address < PAGE)
    return `The address is ${first.address}: a null pointer${address ? ", plus an offset" : ""}.`;
  if (isIn(HOST_HEAP) || isIn(HOST_STACK)) {
    const place = isIn(HOST_HEAP) ? "heap" : "stack";
    return `The address is on the host's ${place}. A kernel can follow only pointers to GPU memory, also inside what was copied there.`;
  }
  if (allocation?.offset === -bytes)
    return `It is one element before the start of an allocation of ${allocation.bytes} bytes.`;
  if (!allocation || allocation.offset !== allocation.bytes) return undefined;
  return reports.every((other) => other.address === first.address)
    ? `It is one element past the end of an allocation of ${allocation.bytes} bytes. Look for <= in place of <.`
    : `The accesses run on past the end of an allocation of ${allocation.bytes} bytes. Look for a missing bounds check.`;
}

function strideHint(reports: SanitizerReport[]): string | undefined {
  const [first, ...others] = reports.filter(({ block }) => String(block) === String(reports[0]?.block));
  if (!first?.bytes) return undefined;
  const { bytes, address, thread } = first;
  const strides = others.map(
    (other) => (Number(other.address) - Number(address)) / (Number(other.thread?.[0]) - Number(thread?.[0])),
  );
  const [stride, another] = new Set(strides);
  if (stride && another === undefined && Number.isInteger(stride) && stride % bytes !== 0) {
    return `The threads' addresses are ${stride} bytes apart, a stride that breaks the ${bytes}-byte alignment of the access.`;
  }
  return `An access of ${bytes} bytes needs an address that is a multiple of ${bytes}. This one is ${Number(address) % bytes} past one.`;
}
