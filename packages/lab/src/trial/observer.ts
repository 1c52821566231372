import {
  compilePattern,
  type Ending,
  type JobRequest,
  type Kernel,
  METRICS,
  type Observation,
  type Stage,
  succeeded,
} from "@cubisect/model";
import { digestOfBytes } from "../digest.ts";
import type { Build, Language } from "../languages/language.ts";
import { userPath } from "../layer.ts";
import { readMetrics } from "../readers/benchmarks/metrics.ts";
import { comparableOutput } from "../readers/comparable-output.ts";
import { readAssertion } from "../readers/core-dump.ts";
import { cpuFallback } from "../readers/cpu-fallback.ts";
import { runObstacle } from "../readers/obstacles.ts";
import { readSanitizer } from "../readers/sanitizer.ts";
import { readScriptLine } from "../readers/script-line.ts";
import { secondGpuObstacle } from "../readers/second-gpu.ts";
import { readTests } from "../readers/test-runners/registry.ts";
import { SKIP_CODE, type StepFailed } from "../steps/failure.ts";
import type { GpuRun } from "../steps/gpus.ts";

const KEPT_CHARACTERS = 32 * 1024;

interface Printed {
  ending: Ending;
  stdout: string;
  stdoutBytes?: Buffer;
  stderr: string;
}

export interface Run extends GpuRun, Pick<Observation, "dump"> {
  /** The JSON files that it wrote. */
  written: string[];
  isSanitized: boolean;
}

const silent = (code: number): Printed => ({ ending: { kind: "exited", code }, stdout: "", stderr: "" });

/** Turns what a trial's last step did into an observation. */
export class Observer {
  constructor(
    private readonly language: Pick<Language, "readErrors" | "obstacle" | "nearestTests">,
    private readonly wanted: Pick<JobRequest, "files" | "match" | "kernel" | "outputChanges">,
    private readonly seconds: Observation["seconds"],
  ) {}

  failure({ stage, obstacle, executed }: StepFailed): Observation {
    return { ...this.#read(stage, executed ?? silent(SKIP_CODE)), obstacle };
  }

  build(built: Build | undefined): Observation {
    if (!built) return this.#read("build", silent(0));
    const { obstacle, step, stoppedEarly, kernels = [] } = built;
    const isWhole = succeeded(built.ending) && !stoppedEarly;
    const metrics = isWhole ? this.#measure("build", built.seconds, kernels) : {};
    return { ...this.#read("build", built), obstacle, step, stoppedEarly, kernels, metrics };
  }

  run(run: Run, built: Build | undefined): Observation {
    const { ending, stderr, cudaError, disturbed, gpu, gpuLost, overlap, dump, gpuUse, notes, isSanitized } =
      run;
    const { findings, stdout } = isSanitized ? readSanitizer(run.stdout) : { ...run, findings: undefined };
    const kernels = joinKernels(built?.kernels ?? [], run.kernels);
    const ownObstacle = succeeded(ending)
      ? cpuFallback(run, this.wanted)
      : this.language.obstacle?.(ending, `${stderr}\n${stdout}`);
    const tests = readTests(`${stdout}\n${stderr}`);
    const printed = () => shorten(`${stderr}\n${stdout}`, 32 * KEPT_CHARACTERS);
    const reported = readMetrics({ stdout, stderr }, run.written);
    const secondGpu = gpu && secondGpuObstacle(run, Boolean(tests?.length));
    return {
      ...this.#read("run", isSanitized ? { ending, stdout, stderr } : run, built?.stderr),
      obstacle: runObstacle(run, isSanitized) ?? secondGpu ?? ownObstacle,
      comparableStdout: this.wanted.outputChanges
        ? comparableOutput(run.stdoutBytes ?? Buffer.from(stdout), KEPT_CHARACTERS)
        : undefined,
      tests,
      nearestTests: this.language.nearestTests?.(`${stderr}\n${stdout}`),
      cudaError,
      scriptLine: (cudaError ?? dump ?? findings?.[0]) && readScriptLine(printed()),
      assertion: cudaError && readAssertion(printed()),
      findings,
      dump,
      kernels,
      transfers: gpuUse?.transfers,
      metrics: { ...reported.metrics, ...this.#measure("run", run.seconds, kernels, gpuUse) },
      units: reported.units,
      disturbed,
      overlap,
      gpu,
      gpuLost,
      notes: [...notes, ...reported.notes],
    };
  }

  /** What any stage's output tells. `--match` also looks at what the stages before it printed. */
  #read(stage: Stage, { ending, stdout, stdoutBytes, stderr }: Printed, earlier = ""): Observation {
    const { match } = this.wanted;
    const output = `${stderr}\n${stdout}`;
    const errors = this.language.readErrors(shorten(output, 32 * KEPT_CHARACTERS));
    return {
      stage,
      ending,
      stdout: shorten(stdout, KEPT_CHARACTERS),
      stderr: shorten(stderr, KEPT_CHARACTERS),
      stdoutDigest: digestOfBytes(stdoutBytes ?? stdout),
      matched: match && compilePattern(match).find(`${earlier}\n${output}`)?.slice(0, 500),
      errors: errors.map((error) => (error.file ? { ...error, file: userPath(error.file) } : error)),
      kernels: [],
      metrics: {},
      seconds: this.seconds,
    };
  }

  /** The metrics of the table that this stage can give, counting the kernels that `--kernel` picks. */
  #measure(
    stage: Stage,
    seconds: number,
    kernels: Kernel[],
    gpuUse?: GpuRun["gpuUse"],
  ): Record<string, number> {
    const pattern = this.wanted.kernel ? compilePattern(this.wanted.kernel) : undefined;
    const pick = (some: Kernel[]) =>
      some
        .filter(({ name }) => !pattern || pattern.find(name) !== undefined)
        .map((kernel) => ({ ...kernel, seconds: kernel.warmSeconds ?? kernel.seconds }));
    const values = METRICS.flatMap(({ name, from, stage: own }) => {
      if (from.kind === "gpu-memory") return gpuUse ? [[name, gpuUse.peakBytes]] : [];
      if (from.kind !== "kernels") return own === stage ? [[name, seconds]] : [];
      const transfers = from.withTransfers ? gpuUse?.transfers : [];
      // A sum that lacks the copies would look like a speed-up.
      if (!transfers) return [];
      const picked = pick([...kernels, ...transfers]);
      const each = picked.flatMap((kernel) => kernel[from.fact] ?? []);
      const total = from.total === "max" ? Math.max(...each) : each.reduce((sum, one) => sum + one, 0);
      return each.length > 0 ? [[name, total]] : [];
    });
    return Object.fromEntries(values);
  }
}

function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const gap = `\n[${text.length - limit} characters left out]\n`;
  return text.slice(0, limit / 2) + gap + text.slice(-limit / 2);
}

/** What the compiler said of each kernel, joined with what the probe saw of it. */
function joinKernels(compiled: Kernel[], launched: Kernel[]): Kernel[] {
  const kernels = new Map(compiled.map((kernel) => [kernel.name, kernel]));
  for (const kernel of launched) kernels.set(kernel.name, { ...kernels.get(kernel.name), ...kernel });
  return [...kernels.values()];
}
