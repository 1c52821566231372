import type { LaunchLimit } from "@cubisect/model";

/** Why a launch was refused, in a sentence or two. */
export function launchLimitHint({ name, asked, allowed }: LaunchLimit): string {
  const [wanted, most] = [asked, allowed].map((count) => count.toLocaleString("en"));
  switch (name) {
    case "empty-grid":
      return "The grid has a dimension of 0. Look for an empty input, or a division that rounds down.";
    case "empty-block":
      return "The block has a dimension of 0.";
    case "threads":
      return `The block has ${wanted} threads, and this GPU allows ${most}.`;
    case "kernel-threads":
      return `The block has ${wanted} threads, and this kernel's registers or launch bounds allow ${most}.`;
    case "shared":
      return `The block needs ${wanted} bytes of shared memory, and this GPU allows ${most}.`;
    case "kernel-shared":
      return `The launch asks for ${wanted} bytes of dynamic shared memory, and this kernel is allowed ${most}. Raise that with cudaFuncAttributeMaxDynamicSharedMemorySize.`;
    default:
      return `The ${name.replace("-", "'s ")} dimension is ${wanted}, and this GPU allows ${most}.`;
  }
}
