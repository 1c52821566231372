import { type JobRequest, metricNamed, type Order, succeeded } from "@cubisect/model";
import type { Executed } from "@cubisect/runner";
import type { Claim } from "./gpu-queue.ts";

/** What a process takes of a GPU beyond its allocations: its context, its kernels' code and their stacks. */
const CONTEXT_BYTES = 2 ** 30;
/** The rest is left for candidates that need more than those seen so far. */
const USABLE_SHARE = 0.85;

/** Out of memory, not initialised, busy, a launch that timed out, and unknown. */
const CROWDED_CODES = [2, 3, 46, 702, 999];
const CROWDED_TEXT =
  /out.?of.?memory|\bOOM\b|ALLOC_FAILED|STATUS_NOT_INITIALIZED|RESOURCE_EXHAUSTED|bad_alloc|(cannot|unable to|failed to) allocate|not enough .{0,20}memory|busy or unavailable/i;
const LATE_TEXT = /\btimed out\b|\btimeout(error|expired)\b|(failed:|\*\*\*) ?timeout|deadline exceeded/i;
/** Of `timeout`, and of a shell whose command was killed. */
const LATE_CODES = [124, 128 + 9];

const RERUN =
  "A run that may have failed because of other runs beside it was repeated alone before it counted.";

/** How one run is to take its turn. */
export interface Manner {
  claim: Claim;
  /** It starts up while it waits, and the probe holds it back when it reaches the driver. */
  startsEarly: boolean;
}

/** Decides how far one job's runs overlap, from what they have needed so far. */
export class GpuSharing {
  #peakBytes = 0;
  /** Each of these ends for good at the first sign that it does harm. */
  #mayShare: boolean;
  #mayStartEarly: boolean;
  readonly #needsQuiet: boolean;
  readonly #repeatsEveryFailure: boolean;

  constructor({
    kind,
    metric,
    match,
    outputChanges,
  }: Pick<JobRequest, "kind" | "metric" | "match" | "outputChanges">) {
    // A bisection confirms its verdict by runs that are alone. In any other job, each run is part of the verdict.
    this.#repeatsEveryFailure = kind !== "bisect";
    const failsUnseen = match !== undefined || outputChanges;
    this.#mayShare = !metric && !(this.#repeatsEveryFailure && failsUnseen);
    this.#needsQuiet = metric !== undefined && metricNamed(metric).exclusive === "machine";
    this.#mayStartEarly = !this.#needsQuiet;
  }

  mannerOf({ turn, sanitize, dump }: Omit<Order, "selection">, gpuBytes: number): Manner {
    const startsEarly = this.#mayStartEarly && turn !== "isolated" && !sanitize && !dump;
    const most = () =>
      this.#mayShare ? Math.floor((USABLE_SHARE * gpuBytes) / (this.#peakBytes + CONTEXT_BYTES)) : 1;
    const sharing = startsEarly && this.#mayShare && !turn ? { job: this, most } : undefined;
    return { claim: { sharing, needsQuiet: this.#needsQuiet }, startsEarly };
  }

  /** Learns from a run. If what it showed may be due to the runs beside it, gives the note for its repeat. */
  review(
    run: Executed,
    { hasShared, startedEarly }: { hasShared: boolean; startedEarly: boolean },
  ): string | undefined {
    const { ending, cudaError, gpuUse, stdout, stderr } = run;
    this.#peakBytes = Math.max(this.#peakBytes, gpuUse?.peakBytes ?? 0);
    const hasFailed = !succeeded(ending) || cudaError !== undefined;
    const said = (pattern: RegExp) => hasFailed && [stdout, stderr].some((text) => pattern.test(text));
    const wasLate =
      (ending.kind === "over-limit" && ending.limit === "time") ||
      (ending.kind === "signalled" && ending.signal === "SIGKILL") ||
      (ending.kind === "exited" && LATE_CODES.includes(ending.code)) ||
      said(LATE_TEXT);
    if (run.escapedProbe || (wasLate && (hasShared || startedEarly))) {
      this.#mayStartEarly = false;
      if (startedEarly || (hasShared && wasLate)) return RERUN;
    }
    if (!hasShared || !run.usedCuda) return undefined;
    // A program that is refused memory may also take another path, and pass by it.
    if (
      run.ranOutOfGpuMemory ||
      (cudaError && CROWDED_CODES.includes(cudaError.code)) ||
      said(CROWDED_TEXT)
    ) {
      this.#mayShare = false;
      return RERUN;
    }
    return hasFailed && this.#repeatsEveryFailure ? RERUN : undefined;
  }
}
