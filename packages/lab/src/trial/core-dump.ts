import { readdir } from "node:fs/promises";
import { dirname } from "node:path";
import { type CoreDump, type Order, required } from "@cubisect/model";
import { INSIDE } from "../layer.ts";
import { DUMP_QUESTIONS, readDump } from "../readers/core-dump.ts";
import type { Executor, Step } from "../steps/step.ts";
import type { GpuTool } from "./gpu-tools.ts";

const [DUMP, PIPE] = [".cubisect-dump.", ".cubisect-dump-pipe."];

/** The registers and the code are enough. With its memory, a dump would be as large as the GPU. */
const LEAVE_OUT = [
  "nonrelocated_elf_images",
  "global_memory",
  "shared_memory",
  "local_memory",
  "constbank_memory",
];

/** The driver dumps when something is written to its pipe, and reads that in large blocks. */
const DUMP_LATER = `
(sleep "$0"; for pipe in "\${CUDA_COREDUMP_PIPE%.*}".*; do
  [ -p "$pipe" ] && head -c 1048576 /dev/zero > "$pipe" &
done) > /dev/null 2>&1 &
exec "$@"`;

/**
 * The same run, which leaves a core dump of the GPU in its output folder. The driver then aborts the program, and an
 * interpreter prints its stack. A program that is left to go on learns of the fault only at a later call, if at all.
 */
export function withCoreDump(run: Step, { afterSeconds }: NonNullable<Order["dump"]>): Step {
  const folder = required(run.output, "A run's output folder");
  const isHang = afterSeconds !== undefined;
  return {
    ...run,
    command: isHang ? ["sh", "-c", DUMP_LATER, String(afterSeconds), ...run.command] : run.command,
    env: {
      ...run.env,
      CUDA_ENABLE_COREDUMP_ON_EXCEPTION: "1",
      CUDA_ENABLE_CPU_COREDUMP_ON_EXCEPTION: "0",
      CUDA_COREDUMP_GENERATION_FLAGS: LEAVE_OUT.map((what) => `skip_${what}`).join(),
      CUDA_COREDUMP_FILE: `${folder}/${DUMP}%p`,
      ...(isHang && { CUDA_ENABLE_USER_TRIGGERED_COREDUMP: "1", CUDA_COREDUMP_PIPE: `${folder}/${PIPE}%p` }),
      NVCC_APPEND_FLAGS: [run.env.NVCC_APPEND_FLAGS, "-lineinfo"].filter(Boolean).join(" "),
    },
    // The driver makes no dump while the probe is loaded.
    withoutProbe: true,
  };
}

/** What the first of a run's dumps that names a kernel shows, or else that there is a dump. */
export async function readCoreDumps(
  folder: string,
  { program, inputs }: GpuTool,
  executor: Executor,
): Promise<CoreDump | undefined> {
  const dumps = (await readdir(folder)).filter(
    (name) => name.startsWith(DUMP) && /^\d+$/.test(name.slice(DUMP.length)),
  );
  for (const name of dumps.sort().slice(0, 4)) {
    const commands = [
      "set width 0",
      "set filename-display absolute",
      `target cudacore ${name}`,
      ...DUMP_QUESTIONS,
    ];
    const { stdout } = await executor.execute({
      kind: "build",
      command: [program, "-nx", "-batch", ...commands.flatMap((command) => ["-ex", command])],
      // cuda-gdb takes relative paths to start here, as they did for the compiler.
      cwd: INSIDE.work,
      env: { PATH: dirname(program) },
      inputs: { ...inputs, [INSIDE.work]: { kind: "host", path: folder, stamp: "" } },
    });
    const report = readDump(stdout);
    if (report) return report;
  }
  return dumps.length > 0 ? {} : undefined;
}
