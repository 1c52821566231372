import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { Readable, Writable } from "node:stream";
import { type Ending, MachineError } from "@cubisect/model";
import type { Executed, Execution } from "./execution.ts";

/** A command, and the command line that starts a supervisor for it. */
export interface Launch
  extends Pick<Execution, "argv" | "cwd" | "env" | "stdin" | "attached" | "limits" | "traps" | "gpuTurn"> {
  supervisor: [string, ...string[]];
  diskPaths: string[];
  memoryPaths: string[];
  cudaLog?: string;
  filtered?: boolean;
  proxy?: { port: number; socket: string };
  /** Files for bubblewrap to read, on descriptors from `FIRST_INPUT` on. */
  inputs?: (string | Buffer)[];
}

export const FIRST_INPUT = 4;

export interface Supervised
  extends Pick<
    Executed,
    | "ending"
    | "stdout"
    | "stdoutBytes"
    | "stderr"
    | "openedTrap"
    | "seconds"
    | "cpuSeconds"
    | "waitedSeconds"
    | "peakMemoryBytes"
  > {
  /** A process had the GPU's device mapped. */
  sawDriver: boolean;
  cudaLog: string;
}

type Report = Pick<Supervised, "peakMemoryBytes" | "sawDriver" | "cudaLog"> & {
  nanoseconds: number;
  cpuMicroseconds: number;
  waitedNanoseconds: number;
  trap: string;
} & ({ code: number } | { signal: number } | { limit: Extract<Ending, { kind: "over-limit" }>["limit"] });

/** A supervisor that overstays its own deadline by this much is stuck, as on a GPU that hangs. */
const GRACE_MS = 60_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export async function supervise(launch: Launch, signal?: AbortSignal): Promise<Supervised> {
  signal?.throwIfAborted();
  const fields = planOf(launch);
  if (launch.argv.length === 0 || fields.some((field) => field.includes("\0"))) {
    return notStarted("The command is empty, or it or its environment holds a NUL character.");
  }
  const [program, ...words] = launch.supervisor;
  const { inputs = [] } = launch;
  const stdio = [...Array(FIRST_INPUT + inputs.length).fill("pipe"), ...(launch.attached ? [0, 1, 2] : [])];
  // The supervisor is detached, so Ctrl-C reaches only this process. It stops when its standard input closes.
  const child = spawn(program, words, { env: {}, cwd: "/", detached: true, stdio });
  const output = {
    stdout: collect(child.stdout),
    stderr: collect(child.stderr),
    report: collect(child.stdio[3]),
  };
  // If bubblewrap fails, nothing reads the input, and the reason is on standard error.
  child.stdin.on("error", () => {}).write(`${fields.join("\0")}\0\0`);
  for (const [index, stream] of child.stdio.slice(FIRST_INPUT).entries()) {
    if (stream instanceof Writable) stream.on("error", () => {}).end(inputs[index]);
  }

  const hangUp = () => child.stdin.destroy();
  const timeout = Math.min(launch.limits.seconds * 1000 + GRACE_MS, LONGEST_TIMER_MS);
  let isWaiting = launch.gpuTurn !== undefined;
  const backstop = setTimeout(() => isWaiting || child.kill("SIGKILL"), timeout);
  void launch.gpuTurn?.then(() => {
    if (!child.stdin.writable) return;
    isWaiting = false;
    child.stdin.write("+");
    backstop.refresh();
  });
  signal?.addEventListener("abort", hangUp);
  try {
    await once(child, "close");
  } finally {
    hangUp();
    clearTimeout(backstop);
    signal?.removeEventListener("abort", hangUp);
  }
  signal?.throwIfAborted();

  const [stdoutBytes, stderr, line] = [output.stdout(), String(output.stderr()), String(output.report())];
  if (!line.endsWith("\n")) {
    const how = child.signalCode ?? `exit code ${child.exitCode}`;
    throw new MachineError(`The supervisor ended without a report (${how}). ${stderr.slice(-2000)}`.trim());
  }
  const report: Report = JSON.parse(line);
  const { nanoseconds, cpuMicroseconds, peakMemoryBytes, sawDriver, cudaLog, trap } = report;
  const printed = { stdout: String(stdoutBytes), stdoutBytes, stderr };
  const facts = {
    seconds: nanoseconds / 1e9,
    cpuSeconds: cpuMicroseconds / 1e6,
    peakMemoryBytes,
    sawDriver,
    cudaLog,
  };
  const waited = report.waitedNanoseconds > 0 && { waitedSeconds: report.waitedNanoseconds / 1e9 };
  return { ending: endingOf(report), ...printed, ...facts, ...waited, ...(trap && { openedTrap: trap }) };
}

export function notStarted(message: string): Supervised {
  const nothing = {
    stdout: "",
    stdoutBytes: Buffer.alloc(0),
    seconds: 0,
    cpuSeconds: 0,
    peakMemoryBytes: 0,
    sawDriver: false,
    cudaLog: "",
  };
  return { ...nothing, ending: { kind: "exited", code: 127 }, stderr: `${message}\n` };
}

function planOf(launch: Launch): string[] {
  const { argv, cwd, env, stdin, limits, diskPaths, memoryPaths, traps = [], cudaLog } = launch;
  const { seconds, ...amounts } = limits;
  const numbers = Object.entries({ ...amounts, milliseconds: Math.min(seconds * 1000, LONGEST_TIMER_MS) });
  return [
    ...argv.map((word) => `arg=${word}`),
    ...Object.entries(env).map(([name, value]) => `env=${name}=${value}`),
    ...diskPaths.map((path) => `diskPath=${path}`),
    ...memoryPaths.map((path) => `memoryPath=${path}`),
    ...traps.map((path) => `trap=${path}`),
    ...numbers.map(([name, value]) => `${name}=${Math.min(Math.ceil(value), Number.MAX_SAFE_INTEGER)}`),
    ...(stdin ? [`stdin=${stdin}`] : []),
    ...(launch.attached ? [`streams=${FIRST_INPUT + (launch.inputs?.length ?? 0)}`] : []),
    ...(launch.gpuTurn ? ["gated=1"] : []),
    ...(launch.filtered ? ["filtered=1"] : []),
    ...(launch.proxy ? [`proxyPort=${launch.proxy.port}`, `proxySocket=${launch.proxy.socket}`] : []),
    `cwd=${cwd}`,
    `cudaLog=${cudaLog ?? ""}`,
  ];
}

/** Starts reading a stream, and returns a function that gives the bytes so far. */
function collect(stream: unknown): () => Buffer {
  const chunks: Buffer[] = [];
  if (stream instanceof Readable) stream.on("data", (chunk) => chunks.push(chunk));
  return () => Buffer.concat(chunks);
}

function endingOf(report: Report): Ending {
  if ("limit" in report) return { kind: "over-limit", limit: report.limit };
  if ("code" in report) return { kind: "exited", code: report.code };
  const known = Object.entries(constants.signals).find(([, number]) => number === report.signal);
  return { kind: "signalled", signal: known?.[0] ?? `SIG${report.signal}` };
}
