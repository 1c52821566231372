import {
  type Conclusion,
  type Diagnosis,
  type SanitizerReport,
  sanitizerOf,
  type Trial,
} from "@cubisect/model";
import { criterionFor } from "../failure/criterion.ts";
import { isFailure } from "../failure/outcome.ts";
import { type Investigation, sameJson } from "../investigation.ts";
import { hintFor } from "./hint.ts";
import { threadPattern } from "./threads.ts";

/** The CUDA errors that a kernel's own fault causes. */
const FAULTS: Record<number, string> = {
  700: "illegal-address",
  710: "assertion",
  714: "stack-overflow",
  715: "illegal-instruction",
  716: "misaligned-address",
  717: "illegal-address",
  718: "illegal-instruction",
  719: "launch-failure",
};

/** This many runs all but surely meet a fault that shows one time in four. */
const MAX_RUNS = 24;
/** A fault counts as steady if at least this many runs were made, and all failed. */
const STEADY_RUNS = 3;

/** What went wrong on the GPU, if anything did, by running the failing environment under compute-sanitizer. */
export async function diagnose(
  investigation: Investigation,
  verdict: Conclusion,
): Promise<Pick<Conclusion, "diagnosis" | "notes">> {
  const failing = failingTrial(investigation.trials, verdict);
  const { cudaError, findings = [] } = failing?.observation ?? {};
  const kind = findings[0]?.kind ?? (cudaError && FAULTS[cudaError.code]);
  if (!failing || !kind) return { notes: [] };

  const { runs, obstacle } = await runSanitizer(investigation, failing);
  const [firstRun] = runs;
  const first = firstRun?.[0];
  if (!firstRun || !first) {
    const notes = [
      obstacle
        ? `There is no line for the fault. ${obstacle}`
        : "The fault did not show under compute-sanitizer.",
    ];
    return { diagnosis: { kind, kernel: cudaError?.kernel }, notes };
  }
  const placeOf = ({ kind, kernel, file, line }: SanitizerReport) => [kind, kernel, file, line].join();
  const isAtFirstPlace = (report: SanitizerReport) => placeOf(report) === placeOf(first);
  const atFirstPlace = runs.map((run) => run.filter(isAtFirstPlace)).filter((run) => run.length > 0);
  const { kernel, file, line, access, bytes } = first;
  const threads = threadPattern(atFirstPlace);
  const diagnosis: Diagnosis = {
    kind: first.kind,
    kernel,
    file,
    line,
    access,
    bytes,
    threads,
    hint: hintFor(firstRun.filter(isAtFirstPlace)),
  };
  return { diagnosis, notes: [] };
}

/** A failing trial, from the first change's failing side if that side was itself tested. */
function failingTrial(trials: Trial[], { changes: [change] }: Conclusion): Trial | undefined {
  const failing = trials.filter((trial) => trial.level === "axis" && isFailure(trial));
  const side = change?.sides[change.kind === "fix" ? "from" : "to"];
  return failing.find(({ order }) => side && sameJson(order.selection, side)) ?? failing[0];
}

/** The sanitizer's reports from a few runs that had any: two runs that agree on the threads, or else three. */
async function runSanitizer(
  investigation: Investigation,
  { candidate, order: { selection } }: Trial,
): Promise<{ runs: SanitizerReport[][]; obstacle?: string }> {
  const { request } = investigation;
  const earlier = investigation.trials.filter(
    ({ level, order }) => level === "axis" && sameJson(order.selection, selection),
  );
  const runs = earlier.map(({ observation }) => observation.findings ?? []).filter((run) => run.length > 0);
  const isSteady = earlier.length >= STEADY_RUNS && earlier.every(isFailure);
  const sanitize = sanitizerOf(request) ?? "memcheck";
  const criterion = criterionFor({
    ...request,
    sanitize,
    match: undefined,
    outputChanges: false,
    kind: "bisect",
  });
  const agree = () => runs.length === 2 && threadPattern(runs.slice(0, 1)) === threadPattern(runs.slice(1));

  for (let tries = isSteady ? STEADY_RUNS : MAX_RUNS; tries > 0 && runs.length < 3 && !agree(); tries--) {
    const tested = await investigation.test(
      { level: "diagnosis", candidate, order: { selection, sanitize } },
      criterion,
    );
    if (!tested) return { runs, obstacle: "The job's budget was spent." };
    const { findings = [], obstacle, stage, ending, cudaError } = tested.trial.observation;
    if (findings.length > 0) runs.push(findings);
    else if (obstacle || stage !== "run" || cudaError || ending.kind !== "exited")
      return { runs, obstacle: obstacle ?? tested.trial.reason };
  }
  return { runs };
}
