import type { Kernel } from "@cubisect/model";
import { quote } from "shlex";

/** The tools after which stopping saves time. */
const STEPS = ["cudafe++", "cicc", "ptxas"];

function stepOf(command: string | undefined): string | undefined {
  const tool = command?.match(/^"?(?:\S*\/)?([\w+]+)"? /)?.[1];
  return STEPS.find((step) => step === tool);
}

function commandsIn(log: string): string[] {
  return log.match(/(?<=^#\$ ).*/gm) ?? [];
}

/** The step that `nvcc --verbose` started last. */
export function lastStep(log: string): string | undefined {
  return stepOf(commandsIn(log).at(-1));
}

/** A script that does what `nvcc --dryrun` would, up to a step, and logs as `--verbose` does. */
export function scriptUpTo(step: string, dryRun: string): string | undefined {
  const commands = commandsIn(dryRun);
  const last = commands.findLastIndex((command) => stepOf(command) === step);
  if (last < 0) return undefined;
  const lines = commands.slice(0, last + 1).map((command) => {
    if (/^\w+=/.test(command)) return `export ${quote(command)}`;
    return `printf '%s\\n' ${quote(`#$ ${command}`)} >&2\n${command.replace(/^rm /, "rm -f ")}`;
  });
  return ["set -e", ...lines].join("\n");
}

/** The log as the user's own command would have printed it. */
export function withoutOurAdditions(log: string, flags: string[]): string {
  const plain = log.replace(/^(#\$ .*|# --error 0x\w+ --)\n/gm, "");
  const wantsUsage = flags.some((flag) => /^-v$|[=,]-v\b|--verbose|res(ource)?-usage/.test(flag));
  return wantsUsage ? plain : plain.replace(/^(ptxas info +: .*| +\d+ bytes stack frame.*)\n/gm, "");
}

/** Registers and spills from `ptxas --verbose`. A function that is not inlined counts towards its kernel. */
export function readResources(log: string): Kernel[] {
  const kernels = new Map<string, Kernel>();
  for (const section of log.split(/^ptxas info +: Compiling entry function '/m).slice(1)) {
    const name = section.slice(0, section.indexOf("'"));
    const spills = [...section.matchAll(/(\d+) bytes spill stores/g)].map(([, bytes]) => Number(bytes));
    const registers = Number(/Used (\d+) registers/.exec(section)?.[1] ?? 0);
    kernels.set(name, { name, registers, spillBytes: spills.reduce((sum, bytes) => sum + bytes, 0) });
  }
  return [...kernels.values()];
}
